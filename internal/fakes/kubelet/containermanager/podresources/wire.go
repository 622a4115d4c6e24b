package podresources

import (
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

// wireDevices gives each device an entry of its own, as the kubelet does.
func wireDevices(devices []containermanager.Device) []*podresourcesv1.ContainerDevices {
	var wire []*podresourcesv1.ContainerDevices
	for _, d := range devices {
		wire = append(wire, &podresourcesv1.ContainerDevices{
			ResourceName: string(d.Resource), DeviceIds: []string{d.ID}, Topology: wireTopology(d.NUMANode),
		})
	}
	return wire
}

func wireCPUs(cpus []int) []int64 {
	var wire []int64
	for _, cpu := range cpus {
		wire = append(wire, int64(cpu))
	}
	return wire
}

func wireMemory(blocks []containermanager.MemoryBlock) []*podresourcesv1.ContainerMemory {
	var wire []*podresourcesv1.ContainerMemory
	for _, b := range blocks {
		wire = append(wire, &podresourcesv1.ContainerMemory{
			MemoryType: string(b.Resource), Size: uint64(b.Bytes), Topology: wireTopology(b.NUMANodes...),
		})
	}
	return wire
}

func wireTopology(nodes ...int) *podresourcesv1.TopologyInfo {
	topology := &podresourcesv1.TopologyInfo{}
	for _, node := range nodes {
		topology.Nodes = append(topology.Nodes, &podresourcesv1.NUMANode{ID: int64(node)})
	}
	return topology
}
