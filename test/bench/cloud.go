package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/schema"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
)

// quietPeriod is how long nothing but leases must be written for a change to count as over.
const quietPeriod = 5 * time.Second

// cloudWork times a cloud of so many nodes and as many balancers, and counts the writes that one more node costs. Only Backlot has a cloud.
func (d driver) cloudWork(ctx context.Context, size int) (timings []timing, err error) {
	api, err := client.New(d.config, client.Options{Scheme: schema.NewScheme()})
	if err != nil {
		return nil, err
	}
	pool := &v1alpha1.FakeNodePool{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.DefaultName}}
	scale := func(replicas int) error {
		return api.Patch(ctx, pool, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)))
	}
	poolReady := func(ctx context.Context) (bool, error) {
		err := api.Get(ctx, client.ObjectKeyFromObject(pool), pool)
		ready := pool.Status.ReadyAt(pool.Generation)
		return ready != nil && ready.Status == metav1.ConditionTrue, err
	}
	services := d.core.Services(metav1.NamespaceDefault)
	addressed := func(wanted int) wait.ConditionWithContextFunc {
		return func(ctx context.Context) (bool, error) {
			list, err := services.List(ctx, metav1.ListOptions{LabelSelector: "app", ResourceVersion: "0"})
			return err == nil && len(list.Items) == wanted &&
				!slices.ContainsFunc(list.Items, func(s corev1.Service) bool { return len(s.Status.LoadBalancer.Ingress) == 0 }), err
		}
	}
	for _, step := range []struct {
		work string
		act  func() error
		done wait.ConditionWithContextFunc
	}{
		{fmt.Sprint(size, " nodes in a cloud Ready"), func() error { return scale(size) }, poolReady},
		{fmt.Sprint(size, " Services have addresses"), func() error {
			return each(size, func(i int) error { return api.Create(ctx, fixture.LoadBalancer(fmt.Sprint("web-", i))) })
		}, addressed(size)},
		{"One more node Ready", func() error { return scale(size + 1) }, poolReady},
		{"The Services gone", func() error {
			return each(size, func(i int) error { return api.Delete(ctx, fixture.LoadBalancer(fmt.Sprint("web-", i))) })
		}, addressed(0)},
	} {
		before, err := d.writesOnceQuiet(ctx)
		began := time.Now()
		if err := cmp.Or(err, step.act(), wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 20*time.Minute, true, step.done)); err != nil {
			return nil, fmt.Errorf("%s: %w", step.work, err)
		}
		timings = append(timings, timing{step.work, time.Since(began)})
		after, err := d.writesOnceQuiet(ctx)
		if err != nil {
			return nil, err
		}
		total := 0
		for resource := range after {
			after[resource] -= before[resource]
			total += after[resource]
		}
		maps.DeleteFunc(after, func(_ string, count int) bool { return count == 0 })
		fmt.Printf("%s: %d writes, %v\n", step.work, total, after)
	}
	return timings, nil
}

// writesOnceQuiet returns the server's count of writes by resource, refused ones included and renewals of leases left out.
func (d driver) writesOnceQuiet(ctx context.Context) (writes map[string]int, err error) {
	err = wait.PollUntilContextTimeout(ctx, quietPeriod, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		text, err := d.core.RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
		if err != nil {
			return false, err
		}
		parser := expfmt.NewTextParser(model.UTF8Validation)
		families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
		earlier := writes
		writes = map[string]int{}
		for _, metric := range families["apiserver_request_total"].GetMetric() {
			label := map[string]string{}
			for _, pair := range metric.GetLabel() {
				label[pair.GetName()] = pair.GetValue()
			}
			if slices.Contains([]string{"POST", "PUT", "PATCH", "APPLY", "DELETE"}, label["verb"]) && (label["resource"] != "leases" || label["verb"] != "PUT") {
				writes[path.Join(label["resource"], label["subresource"])] += int(metric.GetCounter().GetValue())
			}
		}
		return maps.Equal(earlier, writes), err
	})
	return writes, err
}
