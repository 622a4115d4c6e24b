// Package fakegang reconciles FakeGangs. All that it knows is in a gang's status and
// in its pods, and a gang's reserving is recorded as over before anything follows from that.
package fakegang

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/enqueue"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/fakes/ownership"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// +kubebuilder:rbac:groups=backlot.test,resources=fakegangs,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=backlot.test,resources=fakegangs/status,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=create;update;delete
// +kubebuilder:rbac:groups="",resources=nodes,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=pods/status,verbs=update
// +kubebuilder:rbac:groups=scheduling.k8s.io,resources=podgroups,verbs=get;create;patch

const (
	// moment is how long pods' changes are gathered for one reconcile.
	moment = 20 * time.Millisecond
	// retryAfter is the wall time between tries of a request that failed.
	retryAfter = time.Second

	byGang      = "gang"
	byNominated = "gang-nominated"
)

// Reconciler reconciles FakeGangs.
type Reconciler struct {
	outcome.Reporter
	// Live reads PodGroups, which most clusters do not serve and so no cache can hold.
	Live     client.Reader
	Boundary ownership.Boundary
	Clock    clock.PassiveClock
	Speed    speed.Factor

	pods toolscache.Store
	// written holds the versions of each gang's latest writes.
	written sync.Map
}

// versions are resource versions. The zero value is older than all.
type versions struct{ gang, pod string }

func (v versions) trails(other versions) bool {
	gang, _ := resourceversion.CompareResourceVersion(v.gang, other.gang)
	pod, _ := resourceversion.CompareResourceVersion(v.pod, other.pod)
	return gang < 0 || pod < 0
}

// SetupWithManager registers the reconciler.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	pods, err := mgr.GetCache().GetInformer(ctx, &corev1.Pod{})
	if err != nil {
		return err
	}
	r.pods = pods.(toolscache.SharedInformer).GetStore()
	indexer := mgr.GetFieldIndexer()
	if err := errors.Join(
		indexer.IndexField(ctx, &v1alpha1.FakeGang{}, byGang, func(gang client.Object) []string { return []string{labelOf(gang.GetName())} }),
		indexer.IndexField(ctx, &corev1.Pod{}, byGang, func(pod client.Object) []string { return nonEmpty(pod.GetLabels()[v1alpha1.LabelGang]) }),
		indexer.IndexField(ctx, &corev1.Pod{}, byNominated, func(pod client.Object) []string { return nonEmpty(movingTo(pod.(*corev1.Pod))) }),
	); err != nil {
		return err
	}
	gangOfPod := enqueue.Batched(moment, func(ctx context.Context, pod client.Object) []ctrl.Request {
		label := pod.GetLabels()[v1alpha1.LabelGang]
		if label == "" {
			return nil
		}
		return index.Requests(ctx, r.Client, &v1alpha1.FakeGangList{}, client.InNamespace(pod.GetNamespace()), client.MatchingFields{byGang: label})
	})
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.FakeGang{}).
		Watches(&corev1.Pod{}, gangOfPod).
		WithOptions(enqueue.Workers(8)).
		Complete(r)
}

func nonEmpty(key string) []string {
	if key == "" {
		return nil
	}
	return []string{key}
}

// pass is one reconcile of a gang.
type pass struct {
	*Reconciler
	gang   *v1alpha1.FakeGang
	groups []*group
	// strays are members that name no task group of the gang.
	strays []*corev1.Pod
	// labelled holds the names of all pods with the gang's label, whether they are its own or not.
	labelled sets.Set[string]
	now      time.Time
	// podVersion is that of the latest write of a pod.
	podVersion string
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var gang v1alpha1.FakeGang
	if err := r.Client.Get(ctx, req.NamespacedName, &gang); apierrors.IsNotFound(err) {
		r.written.Delete(req)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	// A cache that lacks the last pass's writes would have a pod made again, or a slot given twice.
	cached := versions{gang.ResourceVersion, r.pods.LastStoreSyncResourceVersion()}
	if written, ok := r.written.Load(req); ok && cached.trails(written.(versions)) {
		return ctrl.Result{RequeueAfter: moment}, nil
	}
	before, p := gang.DeepCopy(), &pass{Reconciler: r, gang: &gang, labelled: sets.New[string](), now: r.Clock.Now()}
	result, err := r.Report(ctx, before, &gang, p.sync(ctx))
	r.written.Store(req, versions{gang.ResourceVersion, p.podVersion})
	if due := p.untilDue(); due > 0 && err == nil {
		result.RequeueAfter = min(cmp.Or(result.RequeueAfter, due), due)
	}
	return result, err
}

func (p *pass) sync(ctx context.Context) error {
	if p.gang.DeletionTimestamp == nil {
		if err := p.SetFinalizer(ctx, p.gang, true); err != nil {
			return err
		}
	}
	if err := p.takeCensus(ctx); err != nil {
		return err
	}
	p.count()
	if p.gang.DeletionTimestamp != nil {
		return p.dissolve(ctx)
	}
	if err := cmp.Or(p.readTemplates(), p.syncPodGroup(ctx)); err != nil {
		return err
	}
	if p.gang.Status.StartTime == nil {
		p.gang.Status.StartTime = new(metav1.NewMicroTime(p.now))
	}
	if p.concludeReserving() {
		// The status goes first, and its event brings the gang back to act on it.
		p.count()
		return p.summarize()
	}
	var err error
	switch {
	case p.gang.Status.Phase == v1alpha1.GangFailed:
		err = p.abandon(ctx)
	case p.gang.Spec.Driver != v1alpha1.DriverBacklot:
		err = p.delegate(ctx)
	case p.gaveUp():
		err = cmp.Or(p.deletePlaceholders(ctx, all), p.makeMembers(ctx), p.releaseAll(ctx))
	case p.hasReserved():
		err = cmp.Or(p.replace(ctx), p.makePlaceholders(ctx), p.makeMembers(ctx))
	default:
		err = p.makePlaceholders(ctx)
	}
	return cmp.Or(err, p.summarize())
}
