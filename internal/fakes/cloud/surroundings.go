package cloud

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/fault"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/speed"
)

// Surroundings is what bears on every call of a cloud. The zero value has no faults and no journal, at speed 1.
type Surroundings struct {
	Faults  *fault.Board
	Journal journal.Recorder
	Speed   speed.Factor
}

// Attempt is a call, as faults and the journal know it.
type Attempt struct {
	Caller          string
	Method          v1alpha1.CloudMethod
	Namespace, Name string
	// Machine names the instance that the call is about too, if any.
	Machine   string
	Arguments string
	// Zone, if set, finds the zone that it is about.
	Zone func() string
}

// Fate is what is to become of a call.
type Fate struct {
	began   time.Time
	latency time.Duration
	// delays are the faults that hold the call up.
	delays []*fault.Armed
	// Err is the failure that it is to report, after it has had its effect if AfterSuccess is set.
	Err          error
	AfterSuccess bool
	// Fault is the last that hit it.
	Fault *fault.Armed
}

// Begin decides a call's fate: its latency, and the faults that hit it, by name, up to the first that fails it.
func (s Surroundings) Begin(cloud *v1alpha1.FakeCloud, attempt Attempt) Fate {
	fate := Fate{began: time.Now(), latency: s.Speed.Wall(Latency(cloud, attempt.Method, attempt.Name))}
	for _, armed := range s.Faults.InForce(func(a *fault.Armed) bool { return a.Spec.Cloud != nil && attempt.meets(cloud.Name, a.Spec.Cloud) }) {
		if !armed.Strikes() {
			continue
		}
		spec := armed.Spec.Cloud
		if fate.Fault = armed; spec.Delay != nil {
			fate.delays = append(fate.delays, armed)
		}
		if fate.Err, fate.AfterSuccess = s.errorOf(spec), spec.AfterSuccess; fate.Err != nil {
			break
		}
	}
	return fate
}

func (a Attempt) meets(cloud string, spec *v1alpha1.CloudFault) bool {
	methods := spec.Methods
	if len(methods) == 0 && spec.NoCapacity {
		methods = []v1alpha1.CloudMethod{"CreateInstance", "CreateVolume"}
	}
	return cmp.Or(spec.Name, cloud) == cloud && (len(methods) == 0 || slices.Contains(methods, a.Method)) &&
		(spec.Resource == "" || slices.Contains([]string{a.Name, a.Namespace + "/" + a.Name, a.Machine}, spec.Resource)) &&
		(spec.Zone == "" || a.Zone != nil && a.Zone() == spec.Zone)
}

func (s Surroundings) errorOf(spec *v1alpha1.CloudFault) error {
	var failure *refusal
	switch {
	case spec.NoCapacity:
		failure = refuse(ErrNoCapacity, "%s", cmp.Or(spec.Error, "the cloud is out of capacity"))
	case spec.RetryAfter != nil:
		failure = refuse(ErrThrottled, "%s", cmp.Or(spec.Error, "too many requests"))
	case spec.Error != "":
		failure = refuse(ErrInjected, "%s", spec.Error)
	default:
		return nil
	}
	if failure.causes = append(failure.causes, ErrInjected); spec.RetryAfter != nil {
		return failure.retryAfter(s.Speed.Wall(spec.RetryAfter.Or(0)))
	}
	return failure
}

// Left returns how long a call has still to take. A fault that has ended holds it up no longer.
func (s Surroundings) Left(fate Fate) time.Duration {
	total := fate.latency
	for _, armed := range fate.delays {
		if !armed.Gone() && armed.InForce(time.Now()) {
			total += s.Speed.Wall(armed.Spec.Cloud.Delay.Or(0))
		}
	}
	return total - time.Since(fate.began)
}

// wait lets a call take its time.
func (s Surroundings) wait(ctx context.Context, fate Fate) error {
	if fate.latency > 0 {
		select {
		case <-time.After(fate.latency):
		case <-ctx.Done():
		}
	}
	for _, armed := range fate.delays {
		_ = armed.Hold(ctx, s.Speed.Wall(armed.Spec.Cloud.Delay.Or(0)))
	}
	return ctx.Err()
}

// End records a call.
func (s Surroundings) End(cloud string, attempt Attempt, fate Fate, err error) {
	if s.Journal == nil {
		return
	}
	call := journal.Call{
		Time: fate.began, Duration: time.Since(fate.began), Layer: journal.Cloud, Caller: attempt.Caller, Method: string(attempt.Method),
		Resource: cloud, Namespace: attempt.Namespace, Name: attempt.Name, Arguments: attempt.Arguments,
	}
	if err != nil {
		call.Error = err.Error()
	}
	if fate.Fault != nil {
		call.Fault = fate.Fault.Name
	}
	s.Journal.Record(call)
}
