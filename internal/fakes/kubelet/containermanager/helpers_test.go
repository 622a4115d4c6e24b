package containermanager_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	cm "github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

const gpu = "example.com/gpu"

// Pieces of a pool's spec. On twoSockets, NUMA node 0 has the CPUs 0-3 and 8-11, and
// CPU n+8 is the sibling of n. With reserved, CPU 0 is reserved and each NUMA node has 7Gi.
const (
	twoSockets = "capacity: {cpu: 16, memory: 16Gi}, numaNodes: 2, "
	fourGPUs   = "devices: [{resource: example.com/gpu, count: 4}], "
	reserved   = "kubeReserved: {cpu: 500m, memory: 1948Mi}, "
	staticCPU  = reserved + "cpuManagerPolicy: static, "
	allStatic  = staticCPU + "memoryManagerPolicy: Static, "
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func kubelet(settings string) string { return "kubelet: {" + settings + "}" }

// config reads the fields of a pool's spec, in YAML's flow style.
func config(t testing.TB, fields string) cm.Config {
	t.Helper()
	var spec struct {
		v1alpha1.Hardware `json:",inline"`
		Capacity          v1alpha1.Resources      `json:"capacity"`
		Kubelet           v1alpha1.ResourcePolicy `json:"kubelet"`
	}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+fields+"}"), &spec)).To(Succeed())
	return cm.Config{NodeName: "node", Capacity: spec.Capacity.List(), Hardware: spec.Hardware, Policy: spec.Kubelet}
}

func manager(t testing.TB, fields string) cm.Manager {
	t.Helper()
	m, err := cm.New(config(t, fields))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return m
}

// pod makes a container, c0, c1 and so on, of each description, such as "init cpu=2 gpu=1".
// Requests equal limits, which default to 100m and 1Mi. The word burstable drops the memory limit.
func pod(name string, containers ...string) *corev1.Pod {
	p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(name)}}
	for i, description := range containers {
		c := corev1.Container{Name: fmt.Sprint("c", i)}
		c.Resources.Requests = list("cpu=100m memory=1Mi " + description)
		c.Resources.Limits = c.Resources.Requests.DeepCopy()
		if strings.Contains(description, "burstable") {
			delete(c.Resources.Limits, corev1.ResourceMemory)
		}
		switch {
		case strings.HasPrefix(description, "sidecar"):
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			fallthrough
		case strings.HasPrefix(description, "init"):
			p.Spec.InitContainers = append(p.Spec.InitContainers, c)
		default:
			p.Spec.Containers = append(p.Spec.Containers, c)
		}
	}
	return p
}

func list(amounts string) corev1.ResourceList {
	l := corev1.ResourceList{}
	for word := range strings.FieldsSeq(amounts) {
		if name, amount, ok := strings.Cut(word, "="); ok {
			if name == "gpu" {
				name = gpu
			}
			l[corev1.ResourceName(name)] = resource.MustParse(amount)
		}
	}
	return l
}

// beAmounts compares quantities by value, however they are written.
func beAmounts(amounts string) OmegaMatcher { return BeComparableTo(list(amounts)) }

func beRefusal(reason, message string) OmegaMatcher {
	return And(BeAssignableToTypeOf(&cm.AdmissionError{}), HaveField("Reason", reason), HaveField("Message", ContainSubstring(message)))
}

func admit(m cm.Manager, p *corev1.Pod) (cm.Allocation, error) {
	return m.GetAllocateResourcesPodAdmitHandler().Admit(p)
}

// allocation reads the containers of an Allocation, in YAML's flow style.
func allocation(t testing.TB, containers string) cm.Allocation {
	t.Helper()
	var a cm.Allocation
	if containers != "" {
		NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("containers: {"+containers+"}"), &a)).To(Succeed())
	}
	return a
}

// admission is a pod that comes to a node after others, each of one container.
type admission struct {
	node            string
	before, pod     []string
	gets            string
	reason, message string
}

func checkAdmissions(t *testing.T, cases map[string]admission) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, m := NewWithT(t), manager(t, c.node)
			for i, container := range c.before {
				g.Expect(admit(m, pod(fmt.Sprint("before-", i), container))).Error().NotTo(HaveOccurred())
			}
			got, err := admit(m, pod("pod", c.pod...))
			if c.reason == "" {
				g.Expect(err).NotTo(HaveOccurred())
			} else {
				g.Expect(err).To(beRefusal(c.reason, c.message))
			}
			g.Expect(got).To(Equal(allocation(t, c.gets)))
		})
	}
}

func of(containers ...string) []string { return containers }
