package controlplane

import (
	"context"
	"sync/atomic"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/cmd/kube-controller-manager/app"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"
)

const (
	// Upstream looks for new kinds this often, and until then collects nothing that they own.
	rediscoveryPeriod = 30 * time.Second
	// After a CRD changes, discovery is read again and again for a while, since it trails.
	rediscoveryWindow = time.Second
	// rediscoveryPause is also how long the collector waits for new watches before it logs an error.
	rediscoveryPause = 2 * time.Second
)

// newGarbageCollector is upstream's collector, made to notice a new CRD at once.
func (cp *ControlPlane) newGarbageCollector(ctx context.Context, shared app.ControllerContext) (runFunc, error) {
	const name = "generic-garbage-collector"
	client := shared.ClientBuilder.ClientOrDie(name)
	metadataClient, err := metadata.NewForConfig(shared.ClientBuilder.ConfigOrDie(name))
	if err != nil {
		return nil, err
	}
	collector, err := garbagecollector.NewComposedGarbageCollector(ctx, client, metadataClient, shared.RESTMapper, shared.GraphBuilder)
	if err != nil {
		return nil, err
	}
	crds, err := shared.ObjectOrMetadataInformerFactory.ForResource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	if err != nil {
		return nil, err
	}
	kinds := &lazyDiscovery{ServerResourcesInterface: client.Discovery()}
	changed := func(any) { kinds.changedAt.Store(new(time.Now())) }
	changed(nil)
	_, err = crds.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: changed, DeleteFunc: changed, UpdateFunc: func(_, next any) { changed(next) },
	})
	return func(ctx context.Context) {
		go collector.Sync(ctx, kinds, rediscoveryPause)
		collector.Run(ctx, int(shared.ComponentConfig.GarbageCollectorController.ConcurrentGCSyncs), rediscoveryPeriod)
	}, err
}

// lazyDiscovery answers only when there may be news. It has one caller, which lives as long as the process.
type lazyDiscovery struct {
	discovery.ServerResourcesInterface
	changedAt atomic.Pointer[time.Time]
	readAt    time.Time
}

func (d *lazyDiscovery) ServerPreferredResources() ([]*metav1.APIResourceList, error) {
	ticks := time.NewTicker(250 * time.Millisecond)
	defer ticks.Stop()
	for d.readAt.Sub(*d.changedAt.Load()) > rediscoveryWindow && time.Since(d.readAt) < rediscoveryPeriod {
		<-ticks.C
	}
	d.readAt = time.Now()
	return d.ServerResourcesInterface.ServerPreferredResources()
}
