// Command bench times Backlot, and KWOK if it is given, with one client-side driver.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"
)

func main() {
	backlot := flag.String("backlot", "bin/backlot", "the backlot program")
	peers := flag.String("kwok", "", "a directory with kwokctl, kwok, kubectl, etcd and Kubernetes' components; empty to leave KWOK out")
	runs := flag.Int("runs", 5, "runs of each simulator")
	pods := flag.Int("pods", 0, "after the start, also time this many pods that name their node")
	replicas := flag.Int("deployment", 0, "after the start, instead time a Deployment of this many pods")
	cloud := flag.Int("cloud", 0, "after the start, instead time a cloud of this many nodes and as many balancers; not with -kwok")
	flag.Parse()

	var work workload
	switch {
	case *cloud > 0 && *peers != "", *cloud+*pods+*replicas > max(*cloud, *pods, *replicas):
		fmt.Fprintln(os.Stderr, "give only one of -pods, -deployment and -cloud, and -cloud without -kwok")
		os.Exit(2)
	case *cloud > 0:
		work = func(ctx context.Context, d driver) ([]timing, error) { return d.cloudWork(ctx, *cloud) }
	case *replicas > 0:
		work = func(ctx context.Context, d driver) ([]timing, error) { return d.deployment(ctx, *replicas) }
	case *pods > 0:
		work = func(ctx context.Context, d driver) ([]timing, error) { return d.manyPods(ctx, *pods) }
	}

	simulators := []simulator{backlotSimulator(*backlot)}
	if *peers != "" {
		// kwokctl downloads a kubectl unless it finds one.
		_ = os.Setenv("PATH", *peers+string(os.PathListSeparator)+os.Getenv("PATH"))
		simulators = append(simulators, kwokSimulator(*peers))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := compare(ctx, simulators, *runs, work)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// timing is how long one piece of work took.
type timing struct {
	work string
	took time.Duration
}

// workload is what is timed after the start.
type workload func(context.Context, driver) ([]timing, error)

// compare runs the simulators in turn, so that a change in the machine's load hits them alike.
func compare(ctx context.Context, simulators []simulator, runs int, work workload) error {
	var works []string
	samples := map[[2]string][]time.Duration{}
	for range runs {
		for _, s := range simulators {
			timings, err := measure(ctx, s, work)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			for _, t := range timings {
				if !slices.Contains(works, t.work) {
					works = append(works, t.work)
				}
				samples[[2]string{t.work, s.name}] = append(samples[[2]string{t.work, s.name}], t.took)
			}
		}
	}
	for _, work := range works {
		fmt.Println(work)
		var ours time.Duration
		for i, s := range simulators {
			times := slices.Sorted(slices.Values(samples[[2]string{work, s.name}]))
			median := times[len(times)/2]
			fmt.Printf("  %-8s %.2fs (%.2f to %.2f)", s.name, median.Seconds(), times[0].Seconds(), times[len(times)-1].Seconds())
			if i == 0 {
				ours = median
			} else {
				fmt.Printf(", %.2f times Backlot's", float64(median)/float64(ours))
			}
			fmt.Println()
		}
	}
	return nil
}

func measure(ctx context.Context, s simulator, work workload) (timings []timing, err error) {
	dir, err := os.MkdirTemp("", "backlot-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.stop(dir), os.RemoveAll(dir)) }()
	began := time.Now()
	if err := s.start(dir); err != nil {
		return nil, err
	}
	d, err := newDriver(dir)
	if err == nil {
		err = d.firstPod(ctx)
	}
	timings = []timing{{"Start to first Ready pod", time.Since(began)}}
	if err != nil || work == nil {
		return timings, err
	}
	more, err := work(ctx, d)
	return append(timings, more...), err
}
