// Package cloudcall lets a reconciler call a cloud without holding a worker while the call takes its time.
package cloudcall

import (
	"errors"
	"sync"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/lookup"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
)

const (
	// failureRest is how long after a fault has failed a call it is made again, in simulated time.
	failureRest = 5 * time.Second
	// faultRecheck is how often a call that a fault has hit looks for the fault's end.
	faultRecheck = 250 * time.Millisecond
)

// Calls holds one reconciler's calls that are under way. After a restart they begin again, as real ones would.
type Calls struct {
	Surroundings cloud.Surroundings
	// Caller is the reconciler's name in the journal.
	Caller string

	byObject sync.Map
}

type call struct {
	uid    types.UID
	method v1alpha1.CloudMethod
	fate   cloud.Fate
	// retryAt is set once it has failed.
	retryAt time.Time
}

// Do runs work once a call about an object in a zone has taken its time, unless a fault fails it. Until then it says that it waits.
func (c *Calls) Do(home lookup.Cloud, method v1alpha1.CloudMethod, object client.Object, zone string, work func() error) error {
	key := client.ObjectKeyFromObject(object)
	attempt := cloud.Attempt{Caller: c.Caller, Method: method, Namespace: key.Namespace, Name: key.Name, Zone: func() string { return zone }}
	if attachment, ok := object.(*storagev1.VolumeAttachment); ok {
		attempt.Name, attempt.Machine = ptr.Deref(attachment.Spec.Source.PersistentVolumeName, ""), attachment.Spec.NodeName
		attempt.Arguments = "node=" + attempt.Machine
	}
	stored, _ := c.byObject.LoadAndDelete(key)
	current, _ := stored.(call)
	rested := !current.retryAt.IsZero() && (time.Now().After(current.retryAt) || current.fate.Fault.Gone())
	if current.uid != object.GetUID() || current.method != method || rested {
		current = call{uid: object.GetUID(), method: method, fate: c.Surroundings.Begin(home.FakeCloud, attempt)}
	}
	fate := current.fate
	if left := c.Surroundings.Left(fate); left > 0 && current.retryAt.IsZero() {
		c.byObject.Store(key, current)
		if fate.Fault != nil {
			left = min(left, faultRecheck)
		}
		return outcome.Waiting(v1alpha1.ReasonPending, "the cloud's %s is under way", method).Recheck(left)
	}
	if fate.Err == nil {
		err := work()
		c.Surroundings.End(home.Name, attempt, fate, err)
		return err
	}

	// These calls can be repeated, so one that took effect before it failed looks no different.
	if current.retryAt.IsZero() {
		c.Surroundings.End(home.Name, attempt, fate, fate.Err)
		current.retryAt = time.Now().Add(max(c.Surroundings.Speed.Wall(fate.Fault.Spec.Cloud.RetryAfter.Or(failureRest)), faultRecheck))
	}
	c.byObject.Store(key, current)
	reason := v1alpha1.ReasonCloudCallFailed
	if errors.Is(fate.Err, cloud.ErrNoCapacity) {
		reason = v1alpha1.ReasonNoCapacity
	}
	return outcome.Stalled(reason, "%s in zone %s failed: %v", method, zone, fate.Err).Recheck(faultRecheck)
}

// Forget drops the call of an object that is gone.
func (c *Calls) Forget(key client.ObjectKey) { c.byObject.Delete(key) }
