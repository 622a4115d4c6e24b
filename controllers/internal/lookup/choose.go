package lookup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/controllers/internal/outcome"
	"github.com/backlot-testbed/backlot/internal/fakes/cloud"
	"github.com/backlot-testbed/backlot/internal/fakes/index"
	"github.com/backlot-testbed/backlot/internal/quota"
)

// ChooseCloud returns the cloud of an object that names none in its spec. That is the first of: the one in
// its annotation, the only one, and the one named default. Each preference narrows the choice, unless no cloud meets it.
func ChooseCloud(ctx context.Context, cache client.Reader, object client.Object, preferences ...func(Cloud) bool) (Cloud, error) {
	if name := object.GetAnnotations()[v1alpha1.AnnotationCloud]; name != "" {
		return FindCloud(ctx, cache, name)
	}
	clouds, err := Clouds(ctx, cache)
	if err != nil {
		return Cloud{}, err
	}
	open := func(c Cloud) bool { return c.Open() == nil }
	for _, prefer := range append([]func(Cloud) bool{open}, preferences...) {
		if slices.ContainsFunc(clouds, prefer) {
			clouds = slices.DeleteFunc(clouds, func(c Cloud) bool { return !prefer(c) })
		}
	}
	var names []string
	for _, candidate := range clouds {
		if len(clouds) == 1 || candidate.Name == v1alpha1.DefaultName {
			return candidate, nil
		}
		names = append(names, candidate.Name)
	}
	if len(names) == 0 {
		return Cloud{}, outcome.Stalled(v1alpha1.ReasonCloudNotFound, "there is no FakeCloud")
	}
	slices.Sort(names)
	return Cloud{}, outcome.Stalled(v1alpha1.ReasonCloudAmbiguous, "there are %d clouds (%.500s); name one in the annotation %s",
		len(names), strings.Join(names, ", "), v1alpha1.AnnotationCloud)
}

// Clouds returns every cloud, the oldest first.
func Clouds(ctx context.Context, cache client.Reader) (clouds []Cloud, err error) {
	found, err := index.List[v1alpha1.FakeCloud](ctx, cache, &v1alpha1.FakeCloudList{})
	slices.SortFunc(found, func(a, b *v1alpha1.FakeCloud) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	for _, fake := range found {
		clouds = append(clouds, Cloud{fake, cloud.CatalogOf(fake)})
	}
	return clouds, err
}

// Balances reports whether the cloud has balancers.
func (c Cloud) Balances() bool { return cloud.Offers(c.FakeCloud, v1alpha1.PartLoadBalancer) }

// CheckBalances returns an error if it has none.
func (c Cloud) CheckBalances() error {
	if !c.Balances() {
		return outcome.Stalled(v1alpha1.ReasonUnsupported, "cloud %s has its balancers switched off", c.Name)
	}
	return nil
}

// Take gives an object what it wants of the cloud, or says which limit is in the way and calls wake once there may be room.
func (c Cloud) Take(ledger *quota.Ledger, wanted quota.Holding, wake func()) error {
	if full := ledger.Take(wanted, cloud.LimitsOf(c.FakeCloud), wake); full != nil {
		reason, message := cloud.Explain(full)
		return outcome.Stalled(reason, "%s", message)
	}
	return nil
}
