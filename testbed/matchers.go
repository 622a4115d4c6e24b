package testbed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// Timeout is how long the Eventually of [Gomega] waits.
	Timeout = time.Minute
	// PollInterval is how often it looks.
	PollInterval = 20 * time.Millisecond

	readTimeout = 10 * time.Second
)

// Gomega returns a Gomega for t whose Eventually waits long enough for a cluster.
func Gomega(t types.GomegaTestingT) *gomega.WithT {
	g := gomega.NewWithT(t)
	g.SetDefaultEventuallyTimeout(Timeout)
	g.SetDefaultEventuallyPollingInterval(PollInterval)
	return g
}

// BeReady matches an object that has done what its latest spec asks: a workload that
// is rolled out and available, a complete Job, a Service with its address, a bound
// claim, or anything else whose Ready condition is True.
//
// Like all of a Testbed's matchers it takes an object or a builder, and reads that
// anew, in place, each time that it is asked. A failure shows its state and events.
func (tb *Testbed) BeReady() types.GomegaMatcher {
	return tb.matcher("be ready", func(_ context.Context, object client.Object) (bool, string, error) {
		lacking, err := readiness(object)
		return lacking == "", lacking, err
	})
}

// HaveCondition matches an object whose condition has that status and, if any are
// given, one of the reasons. A condition that describes an older spec does not match.
func (tb *Testbed) HaveCondition(conditionType string, status metav1.ConditionStatus, reasons ...string) types.GomegaMatcher {
	expected := fmt.Sprintf("have the condition %s=%s", conditionType, status)
	if len(reasons) > 0 {
		expected += fmt.Sprintf(" with a reason in %q", reasons)
	}
	return tb.matcher(expected, func(_ context.Context, object client.Object) (bool, string, error) {
		found, state, err := currentCondition(object, conditionType)
		return found != nil && found.Status == status && (len(reasons) == 0 || slices.Contains(reasons, found.Reason)), state, err
	})
}

// HaveEvent matches an object that has an event of that reason, whose message satisfies the matchers.
func (tb *Testbed) HaveEvent(reason string, message ...types.GomegaMatcher) types.GomegaMatcher {
	return tb.matcher("have an event "+reason, func(ctx context.Context, object client.Object) (bool, string, error) {
		events, err := tb.events(ctx, object)
		state, wanted := "", gomega.And(message...)
		matched := slices.ContainsFunc(events, func(event corev1.Event) bool {
			if event.Reason != reason {
				return false
			}
			ok, _ := wanted.Match(event.Message)
			if !ok {
				state = wanted.FailureMessage(event.Message)
			}
			return ok
		})
		return matched, state, err
	})
}

// Match matches an object that satisfies all of Gomega's matchers, such as HaveField.
func (tb *Testbed) Match(first types.GomegaMatcher, more ...types.GomegaMatcher) types.GomegaMatcher {
	all := gomega.And(append([]types.GomegaMatcher{first}, more...)...)
	return tb.matcher("match", func(_ context.Context, object client.Object) (bool, string, error) {
		matched, err := all.Match(object)
		if matched || err != nil {
			return matched, "", err
		}
		return false, all.FailureMessage(object), nil
	})
}

// BeGone matches an object that does not exist, or whose name has passed to another.
func (tb *Testbed) BeGone() types.GomegaMatcher { return &objectMatcher{tb: tb, expected: "be gone"} }

// check reports whether an object matches, and what there is to say about it.
type check func(context.Context, client.Object) (matched bool, state string, err error)

func (tb *Testbed) matcher(expected string, check check) types.GomegaMatcher {
	return &objectMatcher{tb: tb, expected: expected, check: check}
}

type objectMatcher struct {
	tb       *Testbed
	expected string
	// check is nil for BeGone.
	check check

	// The latest match leaves these for its message.
	object client.Object
	state  string
}

func (m *objectMatcher) Match(actual any) (matched bool, err error) {
	if m.object, err = objectOf(actual); err != nil {
		return false, gomega.StopTrying("The matcher cannot read this").Wrap(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	key := client.ObjectKey{Namespace: cmp.Or(m.object.GetNamespace(), metav1.NamespaceDefault), Name: m.object.GetName()}
	if m.check == nil {
		return m.gone(ctx, key)
	}
	// A missing object is an error, so that ShouldNot cannot pass on a misspelt name.
	if err := m.tb.client.Get(ctx, key, m.object); err != nil {
		return false, err
	}
	matched, m.state, err = m.check(ctx, m.object)
	return matched, err
}

func (m *objectMatcher) gone(ctx context.Context, key client.ObjectKey) (bool, error) {
	current := m.object.DeepCopyObject().(client.Object)
	err := m.tb.client.Get(ctx, key, current)
	if uid := m.object.GetUID(); apierrors.IsNotFound(err) || err == nil && uid != "" && uid != current.GetUID() {
		return true, nil
	}
	m.object, m.state = current, fmt.Sprintf("Its finalizers are %q", current.GetFinalizers())
	return false, err
}

func (m *objectMatcher) FailureMessage(any) string {
	return m.tb.explain(m.object, "to "+m.expected, m.state)
}

func (m *objectMatcher) NegatedFailureMessage(any) string {
	return m.tb.explain(m.object, "not to "+m.expected, m.state)
}
