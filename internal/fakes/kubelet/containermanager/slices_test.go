package containermanager_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	cm "github.com/backlot-testbed/backlot/internal/fakes/kubelet/containermanager"
)

func TestSlicesPublishHealthyDRADevices(t *testing.T) {
	g := NewWithT(t)
	slices := cm.ResourceSlices(config(t, twoSockets+`devices: [
		{resource: a.io/plugin, count: 1},
		{resource: a.io/gpu, count: 4, unhealthy: 1, dra: {driver: a.io, attributes: {
			model: {string: a100}, cores: {int: 108}, ecc: {bool: false}, firmware: {version: 1.2.3}}}}]`))

	g.Expect(slices).To(HaveLen(1))
	spec := slices[0].Spec
	g.Expect(spec.Driver).To(Equal("a.io"))
	g.Expect(spec.NodeName).To(HaveValue(Equal("node")))
	g.Expect(spec.Pool).To(Equal(resourcev1.ResourcePool{Name: "node", Generation: 1, ResourceSliceCount: 1}))
	g.Expect(spec.Devices).To(HaveLen(3))
	g.Expect(spec.Devices[2]).To(Equal(resourcev1.Device{Name: "gpu-2", Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{
		"model": {StringValue: new("a100")}, "cores": {IntValue: new(int64(108))}, "ecc": {BoolValue: new(false)},
		"firmware": {VersionValue: new("1.2.3")}, "numaNode": {IntValue: new(int64(1))},
	}}))
}

func TestSlicesStayWithinTheLimitsOfTheAPI(t *testing.T) {
	g := NewWithT(t)
	c := config(t, `devices: [
		{resource: a.io/Big_`+strings.Repeat("x", 59)+`, count: 200, dra: {driver: a.io}},
		{resource: a.io/small, count: 60, dra: {driver: a.io}},
		{resource: b.io/broken, count: 1, unhealthy: 1, dra: {driver: `+strings.Repeat("b", 63)+`}}]`)
	c.NodeName = strings.Repeat("n.", 126) + "n"

	var sizes, counts []int
	names := map[string]bool{}
	for _, slice := range cm.ResourceSlices(c) {
		sizes, counts = append(sizes, len(slice.Spec.Devices)), append(counts, int(slice.Spec.Pool.ResourceSliceCount))
		g.Expect(validation.IsDNS1123Subdomain(slice.Name)).To(BeEmpty())
		names[slice.Name] = true
		for _, device := range slice.Spec.Devices {
			g.Expect(validation.IsDNS1123Label(device.Name)).To(BeEmpty())
			names[device.Name] = true
		}
	}
	g.Expect(sizes).To(Equal([]int{128, 128, 4, 0}))
	g.Expect(counts).To(Equal([]int{3, 3, 3, 1}))
	g.Expect(names).To(HaveLen(4 + 260))
}
