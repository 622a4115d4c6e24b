package fakegang

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestNamesAreValidAndUnique(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(7, 0))
	// Few letters and a long common start make near misses likely.
	draw := func(limit int, separators string) string {
		name := strings.Repeat("a", random.IntN(2)*random.IntN(limit)+1)
		for range random.IntN(4) {
			name += string(separators[random.IntN(len(separators))]) + string("ab1"[random.IntN(3)])
		}
		return strings.TrimRight(name[:min(len(name), limit)], "-.")
	}
	owners := map[string]string{}
	claim := func(name, owner string) {
		if other, taken := owners[name]; taken {
			g.Expect(owner).To(Equal(other), "both are called %s", name)
		}
		owners[name] = owner
	}
	for range 3000 {
		gang, group, index := draw(253, "-.a"), draw(63, "-a"), random.Int32N(5000)
		g.Expect(validation.IsValidLabelValue(labelOf(gang))).To(BeEmpty(), gang)
		claim("label "+labelOf(gang), gang)
		for kind, names := range map[string]series{"placeholder": placeholderSeries(gang, group, "uid"), "member": memberSeries(gang, group, "uid")} {
			owner := strings.Join([]string{kind, gang, group}, "/")
			claim(names.spare, owner)
			if len(gang)+len(group) > maxStem {
				claim(names.usual, owner)
			}
			for _, name := range []string{nameOf(names.usual, index), nameOf(names.spare, index)} {
				g.Expect(validation.IsDNS1123Subdomain(name)).To(BeEmpty(), name)
				g.Expect(len(name)).To(BeNumerically("<=", validation.DNS1123LabelMaxLength))
				parsed, ok := names.indexOf(name)
				g.Expect([]any{parsed, ok}).To(Equal([]any{index, true}), name)
			}
		}
	}
}

func TestOnlyTheSeriesOwnNamesHaveAnIndex(t *testing.T) {
	g, names := NewWithT(t), placeholderSeries("train", "workers", "uid")
	g.Expect(nameOf(names.usual, 15)).To(Equal("tg-workers-train-15"))
	g.Expect(names.spare).NotTo(Equal(placeholderSeries("train", "workers", "later").spare))
	for _, name := range []string{"tg-workers-train", "tg-workers-train-01", "tg-workers-train-1-2", "tg-workers-train-x", "train"} {
		_, ok := names.indexOf(name)
		g.Expect(ok).To(BeFalse(), name)
	}
}
