package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/manifest"
	"github.com/backlot-testbed/backlot/internal/redact"
	"github.com/backlot-testbed/backlot/internal/scenario"
	"github.com/backlot-testbed/backlot/internal/scenario/feed"
	"github.com/backlot-testbed/backlot/internal/scenario/report"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

const (
	// pickUpTimeout is how long a cluster's controller has to begin a scenario.
	pickUpTimeout = 30 * time.Second
	// leaveTimeout bounds the clean-up of a run that was interrupted or has ended.
	leaveTimeout = 3 * time.Minute
)

// Runner runs cases in a cluster.
type Runner struct {
	// Client knows Backlot's kinds.
	Client client.WithWatch
	// Control is nil unless the control plane is Backlot's own.
	Control *control.Client
	// Throwaway says that the cluster goes after the run, so that nothing in it needs cleaning up.
	Throwaway bool
	// KeepFailed leaves the objects of a run that did not pass.
	KeepFailed bool
	// Record has each result get a timeline.
	Record bool
	// Commands, if set, run beside each scenario.
	Commands *Commands
	// Observe, if set, is told each status.
	Observe func(*v1alpha1.ScenarioStatus)
}

// session is one run of one case.
type session struct {
	*Runner
	Case
	secrets  redact.Redactor
	recorder *timeline.Recorder
	crew     *crew
	// submitted has a UID once it is in the cluster, and then its latest status.
	submitted *v1alpha1.Scenario
	// created are those of the manifests that were not there before.
	created []*unstructured.Unstructured
}

// Run returns a result whatever happens. If ctx ends, it still cleans up.
func (r *Runner) Run(ctx context.Context, c Case) report.Result {
	s := &session{Runner: r, Case: c, submitted: c.Scenario.DeepCopy()}
	for _, document := range c.Documents() {
		s.secrets.Learn(document.Object)
	}
	s.secrets.Learn(c.Scenario)
	running, stop := context.WithCancel(ctx)
	defer stop()
	err := s.run(running)
	result := report.Result{Name: c.Scenario.Name, Seed: c.Scenario.Spec.Seed, Again: c.Again, ScenarioStatus: *s.submitted.Status.DeepCopy()}
	if ctx.Err() != nil {
		result.Overrule(v1alpha1.ScenarioError, "the run was interrupted")
	} else if err != nil {
		result.Overrule(v1alpha1.ScenarioError, err.Error())
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	if s.recorder != nil {
		result.Timeline = s.recorder.Stop()
	}
	if s.crew != nil && running.Err() == nil {
		s.crew.judge(ctx, &result)
	}
	s.learnSecrets(ctx)
	// The commands may be needed to lift finalizers.
	if !r.Throwaway {
		if err := s.leave(ctx, result.Phase); err != nil {
			result.Notes = append(result.Notes, "The clean-up is incomplete: "+err.Error())
		}
	}
	if s.crew != nil {
		result.Commands = s.crew.dismiss()
	}
	result.Locate(c.Document)
	s.secrets.All(&result)
	return result
}

func (s *session) run(ctx context.Context) (err error) {
	if s.Record {
		if s.recorder, err = timeline.Record(ctx, s.Client, s.calls()); err != nil {
			return err
		}
	}
	if s.Record || s.Commands != nil {
		s.followSecrets(ctx)
	}
	// A controller acts on the manifests before the first step, and those calls count.
	if s.Control != nil {
		mark, err := s.Control.Mark(ctx)
		if err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&s.submitted.ObjectMeta, v1alpha1.AnnotationMark, fmt.Sprint(mark))
	}
	if err := s.applyManifests(ctx); err != nil {
		return err
	}
	if s.Commands != nil {
		s.crew = &crew{Commands: s.Commands, session: s}
		if err := s.crew.start(ctx); err != nil {
			return err
		}
	}
	if err := s.submit(ctx); err != nil {
		return err
	}
	return s.follow(ctx)
}

func (s *session) calls() func(context.Context, journal.Query) (journal.Page, error) {
	if s.Control == nil {
		return nil
	}
	return s.Control.Calls
}

func (s *session) applyManifests(ctx context.Context) error {
	documents := slices.Clone(s.Manifests)
	for i := range documents {
		documents[i].Object = documents[i].Object.DeepCopy()
	}
	return manifest.Applier{Client: s.Client, SoleServer: s.Control != nil, Creating: func(object *unstructured.Unstructured) error {
		// The server's answer gives it a UID, if it is created.
		s.created = append(s.created, object)
		return nil
	}}.Apply(ctx, documents)
}

func (s *session) submit(ctx context.Context) error {
	spec := &s.submitted.Spec
	if s.Throwaway {
		spec.Cleanup = v1alpha1.CleanupNever
	} else if spec.Cleanup = cmp.Or(spec.Cleanup, v1alpha1.CleanupAlways); spec.Cleanup == v1alpha1.CleanupAlways && s.KeepFailed {
		spec.Cleanup = v1alpha1.CleanupOnSuccess
	}
	if s.Commands != nil {
		metav1.SetMetaDataAnnotation(&s.submitted.ObjectMeta, v1alpha1.AnnotationCommands, strings.Join(namesOf(s.Commands.List), ","))
		for _, command := range s.Commands.List {
			command.standIn(spec)
		}
	}
	// An interrupt must not leave it unknown whether the Scenario exists.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pickUpTimeout)
	defer cancel()
	err := s.Client.Create(ctx, s.submitted)
	if apierrors.IsAlreadyExists(err) {
		s.submitted.Name = fmt.Sprintf("%s-%s", strings.TrimRight(fmt.Sprintf("%.240s", s.submitted.Name), ".-"), utilrand.String(5))
		err = s.Client.Create(ctx, s.submitted)
	}
	if meta.IsNoMatchError(err) {
		return errors.New("the cluster has no kind Scenario; Backlot is not installed there")
	}
	return err
}

// follow returns when the Scenario is Finished.
func (s *session) follow(ctx context.Context) error {
	name, uid, by := s.submitted.Name, s.submitted.UID, time.Now().Add(pickUpTimeout)
	if s.crew != nil {
		defer s.crew.serve(ctx, s.submitted.DeepCopy())()
	}
	finished := errors.New("finished")
	see := func(change feed.Change) error {
		if change.Gone || change.Object.GetUID() != uid {
			return fmt.Errorf("the Scenario %s was deleted", name)
		}
		if s.submitted = change.Object.(*v1alpha1.Scenario); s.recorder != nil {
			s.recorder.Scenario(s.submitted)
		}
		if s.Observe != nil {
			s.Observe(&s.submitted.Status)
		}
		if s.crew != nil {
			s.crew.notice(s.submitted.Status.Order)
		}
		if meta.IsStatusConditionTrue(s.submitted.Status.Conditions, v1alpha1.ConditionFinished) {
			return finished
		}
		return nil
	}
	for {
		changes, present, err := feed.Open(ctx, s.Client, feed.Query{Kind: v1alpha1.GroupVersion.WithKind("Scenario"), Name: name})
		if err == nil && len(present) == 0 {
			err = see(feed.Change{Gone: true})
		} else if err == nil {
			err = see(feed.Change{Object: present[0]})
		}
		for err == nil {
			if s.submitted.Status.Phase == "" && time.Now().After(by) {
				err = fmt.Errorf("nothing has begun the Scenario in %s; does Backlot's manager run?", pickUpTimeout)
			} else {
				err = changes.Follow(ctx, time.Now().Add(time.Second), see)
			}
		}
		if changes.Close(); errors.Is(err, finished) {
			return nil
		} else if !errors.Is(err, feed.ErrGap) {
			return err
		}
	}
}

// leave removes the Scenario and the manifests, unless the policy is to keep what a run that ended so has created. Faults always go.
func (s *session) leave(ctx context.Context, phase v1alpha1.ScenarioPhase) error {
	policy, finished := s.Scenario.Spec.Cleanup, meta.IsStatusConditionTrue(s.submitted.Status.Conditions, v1alpha1.ConditionFinished)
	keep := finished && (policy == v1alpha1.CleanupNever || policy == v1alpha1.CleanupOnDeletion ||
		phase != v1alpha1.ScenarioPassed && (policy == v1alpha1.CleanupOnSuccess || s.KeepFailed))
	var places []v1alpha1.Place
	uids := sets.New(s.submitted.UID)
	remove := func() error {
		left, err := scenario.Remove(ctx, s.Client, places, func(object client.Object) bool { return uids.Has(object.GetUID()) })
		if left != "" {
			return errors.New(left)
		}
		return err
	}
	if s.submitted.UID != "" && !keep {
		places = []v1alpha1.Place{{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Scenario"}}
		if err := remove(); err != nil {
			return err
		}
	}
	for _, object := range s.created {
		place := v1alpha1.Place{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace()}
		if (keep || policy == v1alpha1.CleanupNever) && place.Kind != "Fault" {
			continue
		}
		if uids.Insert(object.GetUID()); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return remove()
}
