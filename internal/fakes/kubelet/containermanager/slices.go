package containermanager

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// NUMANodeAttribute is the attribute that holds the NUMA node of a DRA device.
const NUMANodeAttribute resourcev1.QualifiedName = "numaNode"

// ResourceSlices returns the slices that publish a node's healthy DRA devices, without
// owners. Each driver has one pool, named after the node and at generation 1.
func ResourceSlices(config Config) []resourcev1.ResourceSlice {
	byDriver := map[string][]resourcev1.Device{}
	for _, device := range config.Hardware.Devices {
		if device.DRA != nil {
			byDriver[device.DRA.Driver] = append(byDriver[device.DRA.Driver], draDevices(device, config.numaNodes())...)
		}
	}
	var all []resourcev1.ResourceSlice
	for _, driver := range slices.Sorted(maps.Keys(byDriver)) {
		chunks := slices.Collect(slices.Chunk(byDriver[driver], resourcev1.ResourceSliceMaxDevices))
		if len(chunks) == 0 {
			// An empty slice tells a driver with nothing to offer from one that is not running.
			chunks = append(chunks, nil)
		}
		for i, devices := range chunks {
			all = append(all, resourcev1.ResourceSlice{
				ObjectMeta: metav1.ObjectMeta{Name: sliceName(config.NodeName, driver, i)},
				Spec: resourcev1.ResourceSliceSpec{
					Driver:   driver,
					NodeName: new(config.NodeName),
					Pool:     resourcev1.ResourcePool{Name: config.NodeName, Generation: 1, ResourceSliceCount: int64(len(chunks))},
					Devices:  devices,
				},
			})
		}
	}
	return all
}

func draDevices(device v1alpha1.Device, numaNodes int) []resourcev1.Device {
	var devices []resourcev1.Device
	p := newPlugin(device, numaNodes)
	for _, d := range p.describe(p.healthy()) {
		attributes := map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{}
		for name, value := range device.DRA.Attributes {
			v := value.DeepCopy()
			attributes[resourcev1.QualifiedName(name)] = resourcev1.DeviceAttribute{
				StringValue: v.String, IntValue: v.Int, BoolValue: v.Bool, VersionValue: v.Version,
			}
		}
		attributes[NUMANodeAttribute] = resourcev1.DeviceAttribute{IntValue: new(int64(d.NUMANode))}
		devices = append(devices, resourcev1.Device{Name: d.ID, Attributes: attributes})
	}
	return devices
}

// sliceName includes a hash, because the node's name may be cut short and both names may hold hyphens.
func sliceName(node, driver string, i int) string {
	sum := sha256.Sum256([]byte(node + "/" + driver))
	return fmt.Sprintf("%s-%s-%x-%d", strings.TrimRight(fmt.Sprintf("%.170s", node), ".-"), driver, sum[:4], i)
}
