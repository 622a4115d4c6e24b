package integration

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/test/internal/fixture"
	"github.com/backlot-testbed/backlot/testbed"
)

const defaultClass = "storageclass.kubernetes.io/is-default-class"

func storageClass(name string) *storagev1.StorageClass {
	return &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Provisioner: v1alpha1.DiskDriver}
}

func (w world) volumeOf(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	w.t.Helper()
	w.Expect(claim).To(w.BeReady())
	volume := &corev1.PersistentVolume{}
	w.Expect(w.Client().Get(w.t.Context(), client.ObjectKey{Name: claim.Spec.VolumeName}, volume)).To(Succeed())
	return volume
}

func TestAStatefulSetNeedsNoSetUp(t *testing.T) {
	w := start(t)
	set, claim := fixture.StatefulSet("db", "", 3), fixture.Claim("data-db-0", "")
	w.ready(set)
	volume := w.volumeOf(claim)
	w.Eventually(testbed.Cloud("default")).Should(w.Match(HaveField("Status.Disks", BeEquivalentTo(3))))

	// A pool that replaces its nodes lets their disks go first.
	w.patch(testbed.NodePool("default").Object(), `{"spec":{"kubelet":{"version":"v1.36.0"}}}`)
	w.Eventually(testbed.NodePool("default")).Should(w.BeReady())
	w.Eventually(set).Should(w.BeReady())

	w.delete(set)
	w.delete(claim)
	w.Eventually(volume).Should(w.BeGone())
	w.Expect(fixture.Claim("data-db-1", "")).To(w.BeReady())

	ours, theirs := storageClass("backlot-default"), storageClass("theirs")
	theirs.Annotations = map[string]string{defaultClass: "true"}
	w.apply(theirs)
	w.Eventually(ours).Should(w.Match(HaveField("Annotations", Not(HaveKey(defaultClass)))))
	w.delete(theirs)
	w.Eventually(ours).Should(w.Match(HaveField("Annotations", HaveKeyWithValue(defaultClass, "true"))))
	w.patch(ours, `{"metadata":{"annotations":{"`+defaultClass+`":"false"}}}`)
	w.Eventually(ours).Should(w.Match(HaveField("Annotations", Equal(map[string]string{defaultClass: "false"}))))
}

func TestDisks(t *testing.T) {
	w := start(t, testbed.Empty())
	// build makes a cloud with a pool of its own, and returns the name of its class.
	build := func(w world, sky *testbed.CloudBuilder, nodes int32) string {
		name := sky.Object().Name
		w.ready(sky, testbed.NodePool(name).Cloud(name).Replicas(nodes))
		return "backlot-" + name
	}
	stop := func(w world, node string) {
		w.patch(testbed.Instance(node).Object(), `{"spec":{"powerState":"Stopped"}}`)
		w.Eventually(fixture.Node(node)).Should(w.Match(haveTaint(corev1.TaintNodeNotReady)))
	}

	w.run("volumes follow their node's zone, and pin the pod to it when it is lost", func(w world) {
		set := fixture.StatefulSet("zonal", build(w, testbed.Cloud("zonal").Region("r", "a", "b"), 2), 3)
		set.Spec.Template.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: set.Spec.Selector,
		}}
		set.Spec.Template.Spec.NodeSelector = inPool("zonal")
		w.ready(set)
		pods, err := fixture.Pods(w.Client(), fixture.App("zonal"))()
		w.Expect(err).NotTo(HaveOccurred())
		var stranded []*corev1.Pod
		for _, pod := range pods {
			zone := map[string]string{"zonal-0": "a", "zonal-1": "b"}[pod.Spec.NodeName]
			w.Expect(w.volumeOf(fixture.Claim("data-"+pod.Name, "")).Spec.CSI.VolumeHandle).To(HavePrefix("zonal/" + zone + "/"))
			if zone == "b" {
				stranded = append(stranded, fixture.Pod(pod.Name))
			}
		}
		w.Expect(len(stranded)).To(BeElementOf(1, 2))

		stop(w, "zonal-1")
		for _, pod := range stranded {
			w.delete(pod, client.GracePeriodSeconds(0))
		}
		w.Eventually(fixture.Pods(w.Client(), fixture.App("zonal"))).Should(HaveLen(3))
		for _, pod := range stranded {
			w.Eventually(pod).Should(w.HaveEvent("FailedScheduling", ContainSubstring("PersistentVolume's node affinity")))
		}
		w.patch(testbed.Instance("zonal-1").Object(), `{"spec":{"powerState":"Running"}}`)
		w.Eventually(set).Should(w.BeReady())
	})

	w.run("a disk on a lost node blocks the replacement until the node is out of service", func(w world) {
		claim := fixture.Claim("stuck", build(w, testbed.Cloud("stuck").Region("r", "a"), 2))
		first, second := fixture.PodWith("stuck-1", "stuck"), fixture.PodWith("stuck-2", "stuck")
		w.ready(claim, first)
		stop(w, first.Spec.NodeName)
		w.delete(first, client.GracePeriodSeconds(0))
		w.apply(second)
		w.Eventually(second).Should(w.HaveEvent("FailedAttachVolume", ContainSubstring("attached to one node")))
		w.Expect(second).NotTo(w.BeReady())
		w.patch(fixture.Node(first.Spec.NodeName), `{"spec":{"taints":[{"key":"node.kubernetes.io/out-of-service","effect":"NoExecute"}]}}`)
		w.Eventually(second).Should(w.BeReady())
	})

	w.run("a node takes only so many disks", func(w world) {
		sky := testbed.Cloud("narrow").InstanceType("small", "8", "8Gi")
		sky.Object().Spec.InstanceTypes[0].MaxDisks = new(int32(1))
		class := build(w, sky, 1)
		first, second := fixture.PodWith("narrow-1", "narrow-1"), fixture.PodWith("narrow-2", "narrow-2")
		w.ready(fixture.Claim("narrow-1", class), first)
		w.apply(fixture.Claim("narrow-2", class), second)
		w.Eventually(second).Should(w.HaveEvent("FailedScheduling", ContainSubstring("max volume count")))

		// The cloud holds the limit for a pod that passes the scheduler by.
		immediate, forced := storageClass("narrow"), fixture.PodWith("narrow-3", "narrow-3")
		immediate.Parameters, forced.Spec.NodeName = map[string]string{"cloud": "narrow"}, "narrow-0"
		w.apply(immediate)
		w.ready(fixture.Claim("narrow-3", "narrow"))
		w.apply(forced)
		w.Eventually(forced).Should(w.HaveEvent("FailedAttachVolume", ContainSubstring("the 1 disks that it can take")))
		w.delete(second)
		w.delete(first)
		w.Eventually(forced).Should(w.BeReady())
	})

	w.run("a full quota shows on the claim, and a retained disk counts until it is deleted", func(w world) {
		w.ready(testbed.Cloud("few").Quotas(v1alpha1.Quotas{Disks: new(int32(1))}).Latency(time.Second, "CreateVolume"))
		class, first, second := storageClass("retained"), fixture.Claim("few-1", "retained"), fixture.Claim("few-2", "retained")
		class.Parameters, class.ReclaimPolicy = map[string]string{"cloud": "few"}, new(corev1.PersistentVolumeReclaimRetain)
		w.apply(class)
		began := time.Now()
		w.ready(first)
		w.Expect(time.Since(began)).To(BeNumerically(">=", time.Second))
		volume := w.volumeOf(first)
		w.delete(first)
		w.Eventually(volume).Should(w.Match(HaveField("Status.Phase", corev1.VolumeReleased)))
		w.apply(second)
		w.Eventually(second).Should(w.HaveEvent("ProvisioningFailed", ContainSubstring("quota of 1 disks")))
		w.delete(volume)
		w.Eventually(second).Should(w.BeReady())
	})

	w.run("a disk grows at once, and its file system while it is attached", func(w world) {
		claim, pod := fixture.Claim("growing", build(w, testbed.Cloud("growing"), 1)), fixture.PodWith("growing", "growing")
		w.ready(claim, pod)
		haveSize := func(size string) types.GomegaMatcher {
			return w.Match(HaveField("Status.Capacity", haveAmount(corev1.ResourceStorage, size)))
		}
		w.patch(claim, `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`)
		w.Eventually(claim).Should(haveSize("2Gi"))
		w.delete(pod)
		w.Eventually(fixture.Node("growing-0")).Should(w.Match(HaveField("Status.VolumesAttached", BeEmpty())))
		w.Eventually(func() ([]storagev1.VolumeAttachment, error) {
			var list storagev1.VolumeAttachmentList
			err := w.Client().List(w.t.Context(), &list)
			return list.Items, err
		}).ShouldNot(ContainElement(HaveField("Spec.NodeName", "growing-0")))
		w.patch(claim, `{"spec":{"resources":{"requests":{"storage":"3Gi"}}}}`)
		w.Eventually(claim).Should(w.HaveCondition("FileSystemResizePending", metav1.ConditionTrue))
		w.Expect(claim).To(haveSize("2Gi"))
		w.Expect(w.volumeOf(claim).Spec.Capacity).To(haveAmount(corev1.ResourceStorage, "3Gi"))
		w.ready(fixture.PodWith("grown", "growing"))
		w.Eventually(claim).Should(haveSize("3Gi"))
		w.Expect(claim.Status.Conditions).NotTo(ContainElement(HaveField("Type", corev1.PersistentVolumeClaimFileSystemResizePending)))
	})

	w.run("a claim whose cloud is unclear, or that no disk can meet, is refused", func(w world) {
		unclear, shared := fixture.Claim("unclear", "anywhere"), fixture.Claim("shared", "anywhere")
		shared.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
		w.ready(testbed.Cloud("east"), testbed.Cloud("west"))
		w.apply(storageClass("anywhere"), unclear, shared)
		w.Eventually(unclear).Should(w.HaveEvent(v1alpha1.ReasonCloudAmbiguous))
		w.Eventually(shared).Should(w.HaveEvent("ProvisioningFailed", ContainSubstring("ReadWriteMany")))
		w.patch(unclear, `{"metadata":{"annotations":{"backlot.test/cloud":"west"}}}`)
		w.Eventually(unclear).Should(w.BeReady())
		w.Expect(w.volumeOf(unclear).Spec.CSI.VolumeHandle).To(HavePrefix("west/"))

		west := testbed.Cloud("west")
		w.delete(west.Object())
		w.stall(west, v1alpha1.ReasonInUse, "1 disks")
		w.delete(unclear)
		w.Eventually(west).Should(w.BeGone())
		w.Eventually(storageClass("backlot-west")).Should(w.BeGone())
	})
}
