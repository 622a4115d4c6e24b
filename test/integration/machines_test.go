package integration

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

// heldBy asks a node's podresources API for the CPUs and devices of each pod.
func (w world) heldBy(node string) map[string][]string {
	socket, err := w.ServePodResources(w.t.Context(), node)
	w.Expect(err).NotTo(HaveOccurred())
	conn, err := grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	w.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	list, err := podresourcesv1.NewPodResourcesListerClient(conn).List(w.t.Context(), &podresourcesv1.ListPodResourcesRequest{})
	w.Expect(err).NotTo(HaveOccurred())
	held := map[string][]string{}
	for _, pod := range list.PodResources {
		for _, cpu := range pod.Containers[0].CpuIds {
			held[pod.Name] = append(held[pod.Name], fmt.Sprint("cpu-", cpu))
		}
		for _, devices := range pod.Containers[0].Devices {
			held[pod.Name] = append(held[pod.Name], devices.DeviceIds...)
		}
	}
	return held
}

func TestMachines(t *testing.T) {
	w := start(t, testbed.Empty())
	w.ready(testbed.Cloud("default"))

	w.run("the example's GPU nodes take one pod and refuse the other", func(w world) {
		fits, straddles := fixture.Pod("fits"), fixture.Pod("straddles")
		w.apply(fixture.Root("examples", "gpu-nodes.yaml"))
		w.Eventually(fits).Should(w.BeReady())
		w.Eventually(straddles).Should(w.Match(HaveField("Status.Reason", "TopologyAffinityError")))
		w.Expect(w.heldBy(fits.Spec.NodeName)).To(HaveKeyWithValue("fits", HaveLen(6)))
		w.Expect(fits.Status.ContainerStatuses[0].AllocatedResourcesStatus).To(ConsistOf(HaveField("Resources", HaveLen(2))))
		w.Expect(fixture.Node("gpu-0")).To(w.Match(HaveField("Status.Allocatable", And(
			haveAmount("cpu", "31"), haveAmount("memory", "259996Mi"), haveAmount("ephemeral-storage", "450Gi"), haveAmount("example.com/gpu", "4")))))
	})

	w.run("a kubelet that could not start is reported", func(w world) {
		pool := testbed.NodePool("unreserved").Kubelet(v1alpha1.KubeletSettings{ResourcePolicy: v1alpha1.ResourcePolicy{CPUManagerPolicy: v1alpha1.CPUManagerStatic}})
		w.apply(pool)
		w.stall(pool, v1alpha1.ReasonInvalidMachine, "eserv")
	})

	w.run("the scheduler allocates claims from a pool's ResourceSlices", func(w world) {
		w.Expect(w.applyText(`
apiVersion: backlot.test/v1alpha1
kind: FakeNodePool
metadata: {name: dra}
spec:
  devices: [{resource: example.com/fpga, count: 1, dra: {driver: fpga.example.com, attributes: {model: {string: big}}}}]
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: big},
 spec: {selectors: [{cel: {expression: 'device.attributes["fpga.example.com"].model == "big"'}}]}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: big},
 spec: {spec: {devices: {requests: [{name: one, exactly: {deviceClassName: big}}]}}}}
`)).To(Succeed())
		first, second := fixture.Pod("claimant"), fixture.Pod("rival")
		first.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "fpga", ResourceClaimTemplateName: new("big")}}
		second.Spec.ResourceClaims = first.Spec.ResourceClaims
		w.ready(first)
		w.Expect(first).To(And(HaveField("Spec.NodeName", "dra-0"), HaveField("Status.ResourceClaimStatuses", HaveLen(1))))
		w.apply(second)
		w.Eventually(second).Should(w.HaveEvent("FailedScheduling", ContainSubstring("cannot allocate all claims")))
	})

	w.run("a node under memory pressure evicts its worst pod, and refuses the weakest", func(w world) {
		node, hog, modest := fixture.Node("small-0"), podOn("small-0", "hog"), podOn("small-0", "modest", "memory", "600Mi")
		uses := func(name, memory string) any {
			return behaviorOf(name, v1alpha1.ContainerBehavior{Usage: v1alpha1.Usage{Memory: testbed.Quantity(memory)}})
		}
		w.ready(testbed.NodePool("small").Capacity("memory", "1Gi").Taint("own", "", corev1.TaintEffectNoSchedule), uses("modest", "500Mi"), hog, modest)
		w.apply(uses("hog", "450Mi"))
		w.Eventually(hog).Should(w.HaveCondition("DisruptionTarget", metav1.ConditionTrue, "TerminationByKubelet"))
		w.Expect(hog.Status).To(And(HaveField("Phase", corev1.PodFailed), HaveField("Reason", "Evicted"), HaveField("Message", HavePrefix("The node was low on resource: memory"))))
		w.Eventually(node).Should(w.HaveCondition("MemoryPressure", metav1.ConditionTrue, "KubeletHasInsufficientMemory"))
		w.rejected(podOn("small-0", "weak"), "Evicted")
		w.Expect(modest).To(w.BeReady())
	})

	w.run("a reboot forgets pressure, and mounts volumes anew", func(w world) {
		machine, node := testbed.Instance("fresh"), fixture.Node("fresh")
		glutton, weak, mounter := podOn("fresh", "glutton"), podOn("fresh", "bystander"), podOn("fresh", "mounter")
		secret := &corev1.Secret{ObjectMeta: fixture.Meta("fleeting")}
		mountSecret(mounter, secret.Name)
		w.apply(secret)
		w.ready(machine, glutton, weak, mounter)
		w.apply(behaviorOf("glutton", v1alpha1.ContainerBehavior{Usage: v1alpha1.Usage{Memory: testbed.Quantity("1Ti")}}))
		w.Eventually(glutton).Should(w.Match(havePhase(corev1.PodFailed)))
		w.Eventually(node).Should(w.HaveCondition("MemoryPressure", metav1.ConditionTrue))

		w.apply(machine.Power(v1alpha1.PowerStopped))
		w.Eventually(node).Should(w.HaveCondition("Ready", metav1.ConditionFalse))
		w.delete(secret)
		w.ready(machine.Power(v1alpha1.PowerRunning))
		w.Eventually(weak).Should(w.Match(havePhase(corev1.PodRunning), haveContainer("RestartCount", int32(1))))
		w.Expect(node).To(w.HaveCondition("MemoryPressure", metav1.ConditionFalse))
		w.Eventually(mounter).Should(w.HaveEvent("FailedMount"))
		w.Consistently(mounter, time.Second).Should(w.Match(haveContainer("State.Waiting", Not(BeNil()))))
		w.apply(&corev1.Secret{ObjectMeta: fixture.Meta("fleeting")})
		w.Eventually(mounter).Should(w.BeReady())
	})

	w.run("a pod that outgrows its storage limit is evicted", func(w world) {
		pod := podOn("disk-0", "hoarder", "ephemeral-storage", "1Gi")
		w.apply(testbed.NodePool("disk"), behaviorOf("hoarder", v1alpha1.ContainerBehavior{Usage: v1alpha1.Usage{EphemeralStorage: testbed.Quantity("2Gi")}}), pod)
		w.Eventually(pod).Should(w.Match(havePhase(corev1.PodFailed), HaveField("Status.Message", ContainSubstring("exceeded its local ephemeral storage limit"))))
	})

	w.run("a reboot restarts containers, and zeroes what was patched in", func(w world) {
		machine, node, pod := testbed.Instance("flaky"), fixture.Node("flaky"), podOn("flaky", "survivor")
		w.ready(machine, pod)
		w.Expect(w.patchSubresource(node, "status", `{"status":{"capacity":{"example.com/dongle":"2"}}}`)).To(Succeed())
		w.Eventually(node).Should(w.Match(HaveField("Status.Allocatable", haveAmount("example.com/dongle", "2"))))
		boot := node.Status.NodeInfo.BootID
		w.apply(machine.Power(v1alpha1.PowerStopped))
		w.Eventually(node).Should(w.HaveCondition("Ready", metav1.ConditionFalse, "KubeletNotReady"))
		w.ready(machine.Power(v1alpha1.PowerRunning))
		w.Eventually(node).Should(w.HaveEvent("Rebooted"))
		w.Expect(node.Status).To(And(HaveField("NodeInfo.BootID", Not(Equal(boot))), HaveField("Allocatable", haveAmount("example.com/dongle", "0"))))
		w.Eventually(pod).Should(w.Match(haveContainer("RestartCount", int32(1)), haveContainer("LastTerminationState.Terminated.Reason", "ContainerStatusUnknown")))
	})

	w.run("a graceful shutdown ends the lowest priority first", func(w world) {
		machine, low, high := testbed.Instance("polite"), podOn("polite", "low"), podOn("polite", "high")
		machine.Object().Spec.Kubelet.ShutdownGracePeriod, high.Spec.PriorityClassName = testbed.Duration(time.Hour), "system-node-critical"
		low.Spec.TerminationGracePeriodSeconds = new(int64(3600))
		slow := behaviorOf("low", v1alpha1.ContainerBehavior{StopAfter: testbed.Duration(time.Hour)})
		w.ready(machine, slow, low, high)
		w.apply(machine.Power(v1alpha1.PowerStopped))
		w.Eventually(fixture.Node("polite")).Should(w.HaveCondition("Ready", metav1.ConditionFalse))
		w.rejected(podOn("polite", "too-late"), "NodeShutdown")
		w.Expect(high).To(w.Match(havePhase(corev1.PodRunning)))

		w.apply(slow.Containers(v1alpha1.ContainerBehavior{StopExitCode: new(int32(1))}))
		w.Eventually(high).Should(w.Match(havePhase(corev1.PodSucceeded), HaveField("Status.Reason", "Terminated")))
		w.Expect(low).To(And(w.HaveCondition("DisruptionTarget", metav1.ConditionTrue, "TerminationByKubelet"), havePhase(corev1.PodFailed)))
	})

	w.run("a volume is in use from before it is attached until its pod is gone", func(w world) {
		w.Expect(w.applyText(`
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk},
 spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: disks.example.com, volumeHandle: d1}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk},
 spec: {volumeName: disk, storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
`)).To(Succeed())
		node, pod := fixture.Node("stateful-0"), podOn("stateful-0", "stateful")
		pod.Spec.Volumes = []corev1.Volume{{Name: "disk", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "disk"}}}}
		pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "disk", MountPath: "/data"}}
		w.ready(testbed.NodePool("stateful"))
		w.apply(pod)
		w.Eventually(node).Should(w.Match(HaveField("Status.VolumesInUse", ConsistOf(BeEquivalentTo("kubernetes.io/csi/disks.example.com^d1")))))
		w.Eventually(pod).Should(w.HaveEvent("FailedMount", ContainSubstring("not attached")))

		var attachments storagev1.VolumeAttachmentList
		w.Expect(w.Client().List(w.t.Context(), &attachments)).To(Succeed())
		w.Expect(attachments.Items).To(HaveLen(1))
		w.Expect(w.patchSubresource(&attachments.Items[0], "status", `{"status":{"attached":true}}`)).To(Succeed())
		w.Eventually(pod).Should(w.BeReady())
		w.delete(pod)
		w.Eventually(node).Should(w.Match(HaveField("Status.VolumesInUse", BeEmpty())))
	})
}

func TestAddressesAndDevicesAreGivenOnceAcrossARestart(t *testing.T) {
	w, config := installed(t)
	stop := w.runManager(config, controllers.Options{Dedicated: true})
	node := fixture.Node("tiny")
	node.Annotations, node.Spec.PodCIDR = map[string]string{v1alpha1.AnnotationFake: "true"}, "192.0.2.0/29"
	// The scheduler would put the installed manager's pod here, and that would take an address.
	node.Spec.Unschedulable = true
	gpus := testbed.NodePool("gpu").Kubelet(staticCPUs).Hardware(v1alpha1.Hardware{Devices: []v1alpha1.Device{{Resource: "example.com/gpu", Count: 2}}})
	trainer := func(name string) *corev1.Pod {
		return podOn("gpu-0", name, "cpu", "2", "memory", "1Gi", "example.com/gpu", "1")
	}
	first := trainer("first")
	w.ready(node, gpus, first)
	pods := make([]*corev1.Pod, 8)
	for i := range pods {
		pods[i] = podOn("tiny", fmt.Sprint("pod-", i))
		pods[i].Labels = fixture.App("tiny")
	}
	w.ready(pods[0], pods[1], pods[2], pods[3], pods[4], pods[5])
	w.apply(pods[6])
	w.Eventually(pods[6]).Should(w.HaveEvent("FailedCreatePodSandBox", ContainSubstring("no address is free in 192.0.2.0/29")))
	held := w.heldBy("gpu-0")["first"]

	stop()
	w.delete(pods[0])
	w.delete(pods[1])
	w.apply(pods[7])
	defer w.runManager(config, controllers.Options{Dedicated: true})()
	w.ready(trainer("second"))
	w.rejected(trainer("third"), "UnexpectedAdmissionError")
	w.Expect(w.heldBy("gpu-0")).To(And(HaveKeyWithValue("first", held), HaveKeyWithValue("second", And(HaveLen(3), Not(ContainElement(BeElementOf(held)))))))
	w.delete(first)
	w.Eventually(first).Should(w.BeGone())
	w.ready(trainer("fourth"))

	w.Eventually(fixture.Pods(w.Client(), fixture.App("tiny"))).Should(And(HaveLen(6), HaveEach(havePhase(corev1.PodRunning)), WithTransform(podIPs, HaveLen(6))))
}
