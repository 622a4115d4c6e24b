package controlplane

import (
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/informers/batch"
	batchinformers "k8s.io/client-go/informers/batch/v1"
	batchlisters "k8s.io/client-go/listers/batch/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/backlot-testbed/backlot/internal/speed"
)

// hastenedJobs is the Job controller's view of the Jobs in a fast cluster. Once a Job's deadline has
// passed in simulated time, the controller is woken and sees a deadline of zero. The stored Job is as it was.
type hastenedJobs struct {
	batchinformers.TypedJobInformer
	pace speed.Factor
	// clocks holds a jobClock by UID.
	clocks sync.Map
}

// jobClock has a Job's precise start. The stored one has whole seconds, which are minutes at speed.
type jobClock struct {
	stored, began time.Time
	alarm         *time.Timer
}

func (h *hastenedJobs) deadline(job *batchv1.Job, began time.Time) time.Time {
	const longest = int64(100 * 365 * 24 * time.Hour / time.Second)
	return began.Add(h.pace.Wall(time.Duration(min(*job.Spec.ActiveDeadlineSeconds, longest)) * time.Second))
}

func (h *hastenedJobs) track(job *batchv1.Job, controller cache.ResourceEventHandler) {
	var next jobClock
	if known, ok := h.clocks.Load(job.UID); ok {
		next = known.(jobClock)
		next.alarm.Stop()
	}
	if job.Spec.ActiveDeadlineSeconds == nil || job.Status.StartTime == nil {
		h.clocks.Delete(job.UID)
		return
	}
	if stored := job.Status.StartTime.Time; !stored.Equal(next.stored) {
		next.stored, next.began = stored, stored.Add(min(time.Since(stored), time.Second))
	}
	// The alarm is set only once the clock is stored, since the controller then reads it.
	next.alarm = time.AfterFunc(time.Hour, func() { controller.OnAdd(job, false) })
	h.clocks.Store(job.UID, next)
	next.alarm.Reset(time.Until(h.deadline(job, next.began)))
}

func (h *hastenedJobs) Informer() cache.SharedIndexInformer {
	return jobEvents{h.TypedJobInformer.Informer(), h}
}

type jobEvents struct {
	cache.SharedIndexInformer
	jobs *hastenedJobs
}

func (e jobEvents) AddEventHandler(controller cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	_, err := e.SharedIndexInformer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(job any) { e.jobs.track(job.(*batchv1.Job), controller) },
		UpdateFunc: func(_, job any) { e.jobs.track(job.(*batchv1.Job), controller) },
		DeleteFunc: func(gone any) {
			if last, ok := gone.(cache.DeletedFinalStateUnknown); ok {
				gone = last.Obj
			}
			e.jobs.track(&batchv1.Job{ObjectMeta: gone.(*batchv1.Job).ObjectMeta}, controller)
		},
	})
	if err != nil {
		return nil, err
	}
	return e.SharedIndexInformer.AddEventHandler(controller)
}

func (h *hastenedJobs) Lister() batchlisters.JobLister {
	return jobLister{h.TypedJobInformer.Lister(), h}
}

func (l jobsOfNamespace) Get(name string) (*batchv1.Job, error) {
	job, err := l.JobNamespaceLister.Get(name)
	if err != nil || job.Spec.ActiveDeadlineSeconds == nil || job.Status.StartTime == nil {
		return job, err
	}
	known, ok := l.jobs.clocks.Load(job.UID)
	if ok && known.(jobClock).stored.Equal(job.Status.StartTime.Time) && !time.Now().Before(l.jobs.deadline(job, known.(jobClock).began)) {
		job = new(*job)
		job.Spec.ActiveDeadlineSeconds = new(int64(0))
	}
	return job, nil
}

// These lead from an informer factory down to that view.
type (
	jobFactory struct {
		informers.SharedInformerFactory
		jobs *hastenedJobs
	}
	jobGroup struct {
		batch.Interface
		jobs *hastenedJobs
	}
	jobVersion struct {
		batchinformers.Interface
		jobs *hastenedJobs
	}
	jobLister struct {
		batchlisters.JobLister
		jobs *hastenedJobs
	}
	jobsOfNamespace struct {
		batchlisters.JobNamespaceLister
		jobs *hastenedJobs
	}
)

func (f jobFactory) Batch() batch.Interface                { return jobGroup{f.SharedInformerFactory.Batch(), f.jobs} }
func (g jobGroup) V1() batchinformers.Interface            { return jobVersion{g.Interface.V1(), g.jobs} }
func (v jobVersion) Jobs() batchinformers.TypedJobInformer { return v.jobs }
func (l jobLister) Jobs(namespace string) batchlisters.JobNamespaceLister {
	return jobsOfNamespace{l.JobLister.Jobs(namespace), l.jobs}
}
