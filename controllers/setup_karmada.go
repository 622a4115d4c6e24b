package controllers

import (
	"context"

	"github.com/backlot-testbed/backlot/controllers/karmada"
	"github.com/backlot-testbed/backlot/internal/fakes/estimator"
)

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
