package load_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/load"
	"github.com/backlot-testbed/backlot/internal/shape"
)

const template = `template: {apiVersion: batch/v1, kind: Job, metadata: {name: job, labels: {size: "{{size}}"}}, spec: {template: {spec: {containers: []}}}}` + "\n"

func jobs(t *testing.T, spec, seed string) (items []load.Item, objects []*unstructured.Unstructured) {
	var step v1alpha1.Generate
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(spec), &step)).To(Succeed())
	made, problems := load.New(nil, &step)
	NewWithT(t).Expect(problems).To(BeEmpty())
	items = made.Items(seed, 0)
	kind := shape.Of(batchv1.Job{})
	for _, item := range items {
		objects = append(objects, made.Object(item, kind))
	}
	return items, objects
}

func sizes(t *testing.T, distribution, seed string) (drawn []float64) {
	_, objects := jobs(t, template+"count: 4000\nsize: "+distribution, seed)
	for _, object := range objects {
		drawn = append(drawn, new(resource.MustParse(object.GetLabels()["size"])).AsApproximateFloat64())
	}
	return drawn
}

func TestDistributionsHaveTheirPercentiles(t *testing.T) {
	for distribution, want := range map[string][2]float64{
		"{constant: 3}":                                   {3, 3},
		"{uniform: {min: 1, max: 3}}":                     {2, 3},
		"{uniform: {min: 500m, max: 1500m}}":              {1, 1.45},
		"{uniform: {min: 1Gi, max: 3Gi}}":                 {2 << 30, 2.9 * (1 << 30)},
		"{exponential: {mean: 1000}}":                     {693, 2996},
		"{logNormal: {median: 100, p95: 400}}":            {100, 400},
		"{choice: [{value: 1, weight: 9}, {value: 100}]}": {1, 100},
	} {
		for _, seed := range []string{"a", "b", "c"} {
			drawn := slices.Sorted(slices.Values(sizes(t, distribution, seed)))
			NewWithT(t).Expect([]float64{drawn[2000], drawn[3800]}).To(HaveExactElements(
				BeNumerically("~", want[0], want[0]/10), BeNumerically("~", want[1], want[1]/10)), distribution)
		}
	}
}

func TestTheSeedDecidesWhatIsDrawn(t *testing.T) {
	const dice = "{uniform: {min: 1, max: 6}}"
	NewWithT(t).Expect(sizes(t, dice, "1")).To(And(Equal(sizes(t, dice, "1")), Not(Equal(sizes(t, dice, "2"))),
		HaveEach(BeElementOf(1.0, 2.0, 3.0, 4.0, 5.0, 6.0)), ContainElements(1.0, 6.0)))
}

func TestArrivalsAddUp(t *testing.T) {
	items, _ := jobs(t, template+"count: 3\nsize: {constant: 1}\narrival: {constant: 5s}", "")
	NewWithT(t).Expect(items).To(HaveExactElements(HaveField("At", 0*time.Second), HaveField("At", 5*time.Second), HaveField("At", 10*time.Second)))
}

func TestATraceReadsTheSameHoweverItIsSaved(t *testing.T) {
	for _, csv := range []string{
		"arrival,runTime,size\n90,1m,2\n0.5,30,4\n",
		"\ufeffArrival, RunTime ,SIZE,note\r\n\r\n1m30s, 60 ,\"2\",\"späť, later\"\r\n# a comment\r\n5E-01,30s,4,\r\n,,,\r\n",
	} {
		g := NewWithT(t)
		items, objects := jobs(t, strings.Replace(template, "spec: {template", `spec: {parallelism: "{{size}}", template`, 1)+"trace: {csv: "+strconv.QuoteToASCII(csv)+"}", "")
		g.Expect(items).To(HaveExactElements(HaveField("At", 500*time.Millisecond), HaveField("At", 90*time.Second)))
		var job batchv1.Job
		g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(objects[0].Object, &job)).To(Succeed())
		g.Expect(job).To(And(HaveField("Name", "job-1"), HaveField("Labels", HaveKeyWithValue("size", "4")), HaveField("Spec.Parallelism", HaveValue(BeEquivalentTo(4))),
			HaveField("Spec.Template.Annotations", HaveKeyWithValue(v1alpha1.AnnotationRunFor, "30s"))))
	}
}
