package controllers

import (
	"context"
	"errors"

	"github.com/backlot-testbed/backlot/controllers/fakebinding"
	"github.com/backlot-testbed/backlot/controllers/fakecluster"
	"github.com/backlot-testbed/backlot/internal/fakes/member"
)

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
