package controllers

import (
	"context"
	"errors"

	"k8s.io/utils/clock"

	"github.com/backlot-testbed/backlot/controllers/fakebinding"
	"github.com/backlot-testbed/backlot/controllers/fakecluster"
	"github.com/backlot-testbed/backlot/controllers/fakegang"
	"github.com/backlot-testbed/backlot/controllers/karmada"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

func (w wiring) setupGangs(ctx context.Context) error {
	own, err := w.connectAs("fakegang")
	if err != nil {
		return err
	}
	return (&fakegang.Reconciler{
		Reporter: own.Reporter, Live: w.mgr.GetAPIReader(), Boundary: w.boundary, Clock: clock.RealClock{}, Speed: w.around.Speed,
	}).SetupWithManager(ctx, w.mgr)
}

func (w wiring) setupBindings(ctx context.Context) error {
	clusters, clustersErr := w.connectAs("fakecluster")
	bindings, bindingsErr := w.connectAs("fakebinding")
	if err := errors.Join(clustersErr, bindingsErr, member.Register(ctx, w.mgr.GetFieldIndexer())); err != nil {
		return err
	}
	return errors.Join(
		(&fakecluster.Reconciler{Reporter: clusters.Reporter}).SetupWithManager(w.mgr),
		(&fakebinding.Reconciler{Reporter: bindings.Reporter, Speed: w.around.Speed}).SetupWithManager(ctx, w.mgr),
	)
}

func (w wiring) setupKarmada(context.Context) error {
	// The in-cluster manager is left out even on a dedicated cluster: no Karmada could reach its pod's loopback.
	if !w.boundary.Dedicated || w.options.ConfigOf == nil {
		return nil
	}
	own, err := w.connectAs("karmada")
	if err != nil {
		return err
	}
	return (&karmada.Mirror{Reporter: own.Reporter, Estimator: estimator.Estimator{
		Cache: w.mgr.GetCache(), Faults: w.around.Faults, Journal: w.around.Journal, Speed: w.around.Speed,
	}}).SetupWithManager(w.mgr)
}
