package fault

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/apiserver"
	faults "github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
)

const sampleSize = 10

// choose fixes a round's victims. Nothing acts on them until that is stored.
func (r *Reconciler) choose(ctx context.Context, fault *v1alpha1.Fault, round int64) error {
	armed, err := faults.Arm(fault)
	if err != nil {
		return outcome.Stalled(v1alpha1.ReasonInvalidSelector, "%v", err)
	}
	candidates, err := r.candidates(ctx, r.Live, armed)
	if err != nil {
		return err
	}
	if wanted := ptr.Deref(faults.VictimsOf(&fault.Spec).Count, 1); len(candidates) < int(wanted) {
		return outcome.Stalled(v1alpha1.ReasonNoTargets, "it needs %d of %s, and %d match", wanted, describeCandidates(&fault.Spec), len(candidates)).Recheck(targetRecheck)
	}
	victims := faults.Pick(&fault.Spec, round, candidates)
	if len(victims) > v1alpha1.MaxVictims {
		return outcome.Stalled(v1alpha1.ReasonTooManyVictims, "it would choose %d victims, and can choose %d", len(victims), v1alpha1.MaxVictims)
	}
	status := &fault.Status
	status.Round = &v1alpha1.FaultRound{Number: round, At: metav1.NewMicroTime(time.Now())}
	for _, victim := range victims {
		status.Round.Victims = append(status.Round.Victims, faults.VictimID(victim))
	}
	return outcome.Waiting(v1alpha1.ReasonPending, "its victims are chosen")
}

// countTargets shows what a fault that is in force covers.
func (r *Reconciler) countTargets(ctx context.Context, fault *v1alpha1.Fault, s *state) error {
	spec := &fault.Spec
	switch {
	case spec.API != nil:
		return r.countResources(fault, s)
	case spec.Cloud != nil:
		return r.countClouds(ctx, fault)
	case spec.Estimator != nil:
		return r.countMembers(ctx, fault)
	}
	targets, err := r.victims(ctx, r.Client, s.armed)
	if err == nil && (len(targets) == 0 || s.told.Len() == 0) {
		targets, err = r.victims(ctx, r.Live, s.armed)
	}
	if err != nil {
		return err
	}
	if r.tell(fault, targets, s.told); len(targets) > 0 || faults.Fixed(spec) {
		show(fault, namesOf(targets))
		return nil
	}
	// It goes on covering newcomers. Those that it did cover stay on record.
	if fault.Status.Targets > 0 && fault.Status.Hits > 0 {
		return nil
	}
	show(fault, nil)
	if spec.Pod != nil && (spec.Pod.Action == v1alpha1.PodPullError || spec.Pod.Action == v1alpha1.PodSlowStart) {
		// These are for pods that are yet to come.
		if !s.told.Has(fault.UID) {
			s.told.Insert(fault.UID)
			r.Events.Eventf(fault, nil, corev1.EventTypeWarning, v1alpha1.ReasonNoTargets, "Begin", "it matches none of %s yet", describeCandidates(spec))
		}
		return nil
	}
	return outcome.Stalled(v1alpha1.ReasonNoTargets, "it matches none of %s", describeCandidates(spec))
}

func (r *Reconciler) countClouds(ctx context.Context, fault *v1alpha1.Fault) error {
	spec := fault.Spec.Cloud
	for _, reader := range []client.Reader{r.Client, r.Live} {
		clouds, err := lookup.Clouds(ctx, reader)
		if err != nil {
			return err
		}
		var names []string
		for _, home := range clouds {
			if cmp.Or(spec.Name, home.Name) == home.Name && (spec.Zone == "" || slices.Contains(home.Zones, spec.Zone)) {
				names = append(names, home.Name)
			}
		}
		if show(fault, names); len(names) > 0 {
			return nil
		}
	}
	return outcome.Stalled(v1alpha1.ReasonNoTargets, "no FakeCloud has the name %q and the zone %q", cmp.Or(spec.Name, "*"), cmp.Or(spec.Zone, "*"))
}

func (r *Reconciler) countMembers(ctx context.Context, fault *v1alpha1.Fault) error {
	wanted := fault.Spec.Estimator.Cluster
	for _, reader := range []client.Reader{r.Client, r.Live} {
		members, err := index.List[v1alpha1.FakeCluster](ctx, reader, &v1alpha1.FakeClusterList{})
		if err != nil {
			return err
		}
		var names []string
		for _, member := range members {
			if cmp.Or(wanted, member.Name) == member.Name {
				names = append(names, member.Name)
			}
		}
		if show(fault, names); len(names) > 0 {
			return nil
		}
	}
	return outcome.Stalled(v1alpha1.ReasonNoTargets, "no FakeCluster has the name %q", cmp.Or(wanted, "*"))
}

func (r *Reconciler) countResources(fault *v1alpha1.Fault, s *state) error {
	if s.resources == nil {
		resources, err := apiserver.NamedResources(r.Discovery, apiserver.RequestsOf(fault.Spec.API))
		if errors.Is(err, apiserver.ErrNoSuchResource) {
			return outcome.Stalled(v1alpha1.ReasonNoTargets, "%v", err)
		} else if err != nil {
			return err
		}
		s.resources = resources
	}
	show(fault, s.resources)
	return nil
}

func show(fault *v1alpha1.Fault, names []string) {
	names = slices.Sorted(slices.Values(names))
	fault.Status.Targets, fault.Status.Sample = int32(len(names)), names[:min(len(names), sampleSize)]
}

func namesOf(objects []client.Object) (names []string) {
	for _, object := range objects {
		names = append(names, path.Join(object.GetNamespace(), object.GetName()))
	}
	return names
}
