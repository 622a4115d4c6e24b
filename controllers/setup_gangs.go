package controllers

import (
	"context"

	"k8s.io/utils/clock"

	"github.com/backlot-testbed/backlot/controllers/fakegang"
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
