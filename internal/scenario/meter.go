package scenario

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/expression"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
	"github.com/backlot-testbed/backlot/internal/scenario/figures"
	"github.com/backlot-testbed/backlot/internal/shape"
)

// meter keeps the scheduling figures up to date.
type meter struct {
	*figures.Ledger
	pods feed.Vigil
}

func (r *Run) startMeter(ctx context.Context) error {
	scope := ptr.Deref(r.scenario.Spec.Scheduling, v1alpha1.SchedulingScope{})
	selector, _ := metav1.LabelSelectorAsSelector(cmp.Or(scope.Selector, &metav1.LabelSelector{}))
	pods, older, podsErr := feed.Open(ctx, r.Client, feed.Query{Kind: corev1.SchemeGroupVersion.WithKind("Pod"), Namespace: scope.Namespace, Labels: selector})
	nodes, present, nodesErr := feed.Open(ctx, r.Client, feed.Query{Kind: corev1.SchemeGroupVersion.WithKind("Node")})
	if err := cmp.Or(podsErr, nodesErr); err != nil {
		return err
	}
	m, unmeasured := &meter{Ledger: figures.NewLedger(scope.GroupBy, r.Speed)}, sets.New[types.UID]()
	for _, pod := range older {
		unmeasured.Insert(pod.GetUID())
	}
	seeNode := func(change feed.Change) error {
		m.SeeNode(change.Object.(*corev1.Node), change.Gone, time.Now())
		return nil
	}
	for _, node := range present {
		_ = seeNode(feed.Change{Object: node})
	}
	fail := func(err error) { r.fail(fmt.Errorf("measuring the scheduling: %w", err)) }
	m.pods = feed.Vigil{Feed: pods, Fail: fail, Handle: func(change feed.Change) error {
		if !unmeasured.Has(change.Object.GetUID()) {
			m.SeePod(change.Object.(*corev1.Pod), change.Gone, time.Now())
		}
		return nil
	}}
	m.pods.Start()
	(&feed.Vigil{Feed: nodes, Fail: fail, Handle: seeNode}).Start()
	r.meter = m
	return nil
}

func (m *meter) catchUp(ctx context.Context) error {
	defer m.pods.Start()
	return m.pods.CatchUp(ctx)
}

var figuresShape = sync.OnceValue(func() *shape.Type { return shape.Of(v1alpha1.Scheduling{}) })

func compileFigures(text string) (*expression.Expression, error) {
	return expression.Compile(text, figuresShape(), expression.Scheduling)
}

func (r *Run) observeFigures(text string) (observer, error) {
	e, err := compileFigures(text)
	return poller(func(ctx context.Context) (breach, error) {
		if err := r.meter.catchUp(ctx); err != nil {
			return nil, err
		}
		const subject = "the scheduling figures"
		measured := r.meter.Figures(time.Now())
		if measured.Pods == 0 {
			return func() *failure { return mismatch(nil, subject, "at least 1 pod to measure", "none") }, nil
		}
		return evaluate(ctx, e, expression.ValueOf(measured, figuresShape()), false, nil, subject)
	}), err
}
