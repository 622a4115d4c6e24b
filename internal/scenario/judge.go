package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/redact"
	"github.com/backlot-testbed/backlot/internal/scenario/expression"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

// judge keeps a check's verdict up to date. A change costs the same however many objects there are, unless the check is over the list.
type judge struct {
	*check
	subject string
	secrets *redact.Redactor
	// These are keyed by namespace and name. unfit is part of picked; trailing need not be.
	picked, unfit, trailing map[string]client.Object
	// keys and values hold the picked objects in order, for a check over the list.
	keys   []string
	values []expression.Value
}

// breach explains a check that does not hold. That costs more than finding it, and is rarely needed.
type breach func() *failure

func newJudge(c *check, namespace string, secrets *redact.Redactor) *judge {
	for _, e := range []*expression.Expression{c.where, c.each, c.list} {
		if c.hides(e) {
			for _, guess := range e.Guesses() {
				secrets.Add(guess)
			}
		}
	}
	return &judge{
		check: c, subject: c.describe(namespace), secrets: secrets,
		picked: map[string]client.Object{}, unfit: map[string]client.Object{}, trailing: map[string]client.Object{},
	}
}

// hides reports whether an expression may see a Secret's data, of which kubectl keeps a copy in an annotation.
func (c *check) hides(e *expression.Expression) bool {
	return c.Kind == "Secret" && (e.Reads("data") || e.Reads("metadata"))
}

// see takes a change. An error means that no verdict can be reached.
func (j *judge) see(ctx context.Context, change feed.Change) (err error) {
	object, key := change.Object, client.ObjectKeyFromObject(change.Object).String()
	if j.Kind == "Secret" {
		j.secrets.Learn(object)
	}
	var picked bool
	var broken breach
	if !change.Gone {
		if picked, broken, err = j.examine(ctx, object); err != nil {
			return err
		}
	}
	keep := func(set map[string]client.Object, member bool) {
		if delete(set, key); member {
			set[key] = object
		}
	}
	keep(j.picked, picked)
	keep(j.unfit, broken != nil)
	keep(j.trailing, !change.Gone && j.lag(object) != "")
	if j.list == nil {
		return nil
	}
	switch at, found := slices.BinarySearch(j.keys, key); {
	case picked && found:
		j.values[at] = expression.ValueOf(object, j.shape)
	case picked:
		j.keys, j.values = slices.Insert(j.keys, at, key), slices.Insert(j.values, at, expression.ValueOf(object, j.shape))
	case found:
		j.keys, j.values = slices.Delete(j.keys, at, at+1), slices.Delete(j.values, at, at+1)
	}
	return nil
}

// examine takes an object on which where cannot be evaluated for one that is unfit: leaving it out could make an absence pass.
func (j *judge) examine(ctx context.Context, object client.Object) (picked bool, broken breach, err error) {
	value := expression.ValueOf(object, j.shape)
	if j.where != nil {
		holds, err := j.where.Holds(ctx, value)
		if hopeless(ctx, err) || err == nil && !holds {
			return false, nil, err
		} else if err != nil {
			return true, func() *failure { return mismatch(object, nameOf(object), "where gives true or false", err.Error()) }, nil
		}
	}
	if j.conditionType != "" {
		if found := statusOf(object).condition(j.conditionType); found == nil || found.Status != j.conditionStatus {
			return true, func() *failure {
				return mismatch(object, nameOf(object), fmt.Sprint(j.conditionType, " is ", j.conditionStatus), statusOf(object).describe(j.conditionType))
			}, nil
		}
	}
	if j.each != nil {
		broken, err = evaluate(ctx, j.each, value, j.hides(j.each), object, nameOf(object))
	}
	return true, broken, err
}

// evaluate counts an error about the value, such as a key that it lacks, as a breach: the next value may be right.
func evaluate(ctx context.Context, e *expression.Expression, value expression.Value, secret bool, object client.Object, subject string) (breach, error) {
	holds, err := e.Holds(ctx, value)
	if holds || hopeless(ctx, err) {
		return nil, err
	}
	return func() *failure {
		seen := e.Explain(ctx, value, secret)
		if err != nil && !strings.Contains(seen, err.Error()) {
			seen = strings.TrimSpace(seen + "\n" + err.Error())
		}
		return mismatch(object, subject, e.Text, seen)
	}, nil
}

func hopeless(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, expression.ErrTooCostly))
}

// settled is verdict for a check that waits: a status that describes an older spec proves nothing.
func (j *judge) settled(ctx context.Context) (breach, error) {
	if len(j.trailing) == 0 {
		return j.verdict(ctx)
	}
	return func() *failure {
		object := first(j.trailing)
		return mismatch(object, nameOf(object), "a status that describes its spec", j.lag(object))
	}, nil
}

// verdict returns nil if the check holds. A breach is good until the next change.
func (j *judge) verdict(ctx context.Context) (breach, error) {
	switch {
	case len(j.unfit) > 0:
		return func() *failure {
			_, broken, err := j.examine(ctx, first(j.unfit))
			if broken == nil {
				return mismatch(nil, j.subject, "a verdict", fmt.Sprint(err))
			}
			f := broken()
			if len(j.picked) > 1 {
				f.Seen += fmt.Sprintf("\n%d of %d objects fall short", len(j.unfit), len(j.picked))
			}
			return f
		}, nil
	case !j.allow(len(j.picked)):
		return j.miscount, nil
	case j.list != nil:
		return evaluate(ctx, j.list, expression.ListOf(j.values), j.hides(j.list), nil, j.subject)
	}
	return nil, nil
}

func (j *judge) miscount() *failure {
	if len(j.picked) == 0 {
		return mismatch(nil, j.subject, j.inWords(), "none")
	}
	var names []string
	for _, key := range slices.Sorted(maps.Keys(j.picked))[:min(len(j.picked), 10)] {
		names = append(names, j.picked[key].GetName())
	}
	if len(j.picked) > len(names) {
		names = append(names, "...")
	}
	var culprit client.Object
	if len(j.picked) > j.most {
		culprit = first(j.picked)
	}
	return mismatch(culprit, j.subject, j.inWords(), fmt.Sprintf("%d: %s", len(j.picked), strings.Join(names, ", ")))
}

func first(objects map[string]client.Object) client.Object {
	return objects[slices.Min(slices.Collect(maps.Keys(objects)))]
}

// lag says how an object's status trails its spec, if it does and the check reads it.
func (c *check) lag(object client.Object) string {
	if !c.readsStatus || object.GetDeletionTimestamp() != nil {
		return ""
	}
	status := statusOf(object)
	observed := status.ObservedGeneration
	if found := status.condition(c.conditionType); found != nil && found.ObservedGeneration > 0 && (observed == 0 || c.Kind != "Pod") {
		observed = found.ObservedGeneration
	} else if observed == 0 && c.Kind != "Pod" {
		// Many custom resources give it only in their conditions.
		for _, condition := range status.all() {
			observed = max(observed, condition.ObservedGeneration)
		}
	}
	// Left out, it means "not yet" only where a controller is known to write it: a pod that waits for a Node has none.
	known := c.APIVersion == "apps/v1" || c.Kind == "PodDisruptionBudget" || c.APIVersion == v1alpha1.GroupVersion.String()
	declared := c.shape.Fields["status"] != nil && c.shape.Fields["status"].Fields["observedGeneration"] != nil
	_, custom := object.(*unstructured.Unstructured)
	if observed >= object.GetGeneration() || observed == 0 && (!declared || !known && !custom) {
		return ""
	}
	return fmt.Sprintf("the status is of generation %d, and the spec of generation %d", observed, object.GetGeneration())
}
