package journal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	. "github.com/onsi/gomega"
)

func TestCountersStayExactAndAQueryKnowsWhenItIsIncomplete(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 0))
	var j Journal
	var all []Call
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	record := func(call Call) {
		call.Number, call.Time = uint64(len(all)+1), began.Add(time.Duration(len(all))*time.Millisecond)
		all = append(all, call)
		j.Record(call)
	}
	record(Call{Layer: Cloud, Method: "early"})
	for range Capacity + Capacity/2 {
		record(Call{Layer: API, Caller: fmt.Sprint(random.IntN(3)), Method: "create", Resource: "pods/binding", Name: fmt.Sprint(random.IntN(50)), Code: 201 + 300*random.IntN(2)})
	}
	record(Call{Layer: Kubelet, Caller: "node", Method: "late"})

	dropped := uint64(len(all) - Capacity)
	for query, incomplete := range map[Query]bool{
		{}: true, {Method: "early"}: true, {Caller: "1", Name: "7"}: true, {Since: dropped - 1}: true,
		{Since: dropped}: false, {Since: dropped, Failed: true, Caller: "2"}: false, {Method: "late"}: false, {Caller: "node"}: false, {Since: 1, Layer: Cloud}: false,
	} {
		page := j.Find(query)
		kept := slices.DeleteFunc(slices.Clone(all[dropped:]), func(call Call) bool { return !query.Matches(&call) })
		g.Expect(slices.Equal(page.Calls, kept)).To(BeTrue(), "%+v", query)
		g.Expect(page.Incomplete).To(Equal(incomplete), "%+v", query)
	}

	summary, failed := j.Summarize(Query{Writes: true}), len(slices.DeleteFunc(slices.Clone(all), func(call Call) bool { return !call.Failed() }))
	g.Expect(summary.Counters).To(HaveLen(3))
	g.Expect(summary.Counters[0].Calls + summary.Counters[1].Calls + summary.Counters[2].Calls).To(BeEquivalentTo(len(all) - 2))
	g.Expect(summary.Bindings.Errors).To(BeEquivalentTo(failed))
	g.Expect(summary.Bindings.Successes).To(BeEquivalentTo(len(all) - 2 - failed))
	g.Expect(summary.Bindings.Rate()).To(BeNumerically("~", 500, 10))
}

func TestWhatRequestsNameCannotGrowTheJournal(t *testing.T) {
	g := NewWithT(t)
	var j Journal
	for i := range 2 * maxKinds {
		j.Record(Call{Layer: API, Resource: fmt.Sprint(i, strings.Repeat("é", 1000))})
	}
	g.Expect(j.counters).To(HaveLen(maxKinds + 1))
	g.Expect(j.Summarize(Query{}).Counters[0]).To(And(HaveField("Caller", others), HaveField("Calls", BeEquivalentTo(maxKinds))))
	g.Expect(j.calls[10].Resource).To(And(Satisfy(utf8.ValidString), WithTransform(func(s string) int { return len(s) }, BeNumerically("<", maxText+4))))
}
