package manifest_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/internal/manifest"
)

// allocated returns the bytes that were allocated during a call, whether or not they were freed.
func allocated(call func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func nested(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

// multiplied returns fields in which each level holds the one before it ten times.
func multiplied(levels int, seed string) string {
	text := "a0: &a0 " + seed + "\n"
	for i := range levels {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	return text
}

func TestFilesPastALimitAreRefusedInLittleMemory(t *testing.T) {
	const entries, depth, objects = "2000000 fields", "200 levels", "100000 objects"
	many := func(text string) string { return strings.Repeat(text, manifest.MaxEntries+1) }
	for name, file := range map[string]struct{ text, limit string }{
		"flow list":         {"[" + many("0,"), entries},
		"flow map":          {"{" + many("a,"), entries},
		"JSON list":         {`{"a":[` + many("0,") + "0]}", entries},
		"dashes":            {many("- "), entries},
		"rare line ends":    {many("-\u0085"), entries},
		"keys":              {many("a:\n"), entries},
		"comments":          {many("#\n\n"), entries},
		"depth":             {"a: " + nested(manifest.MaxDepth, ""), depth},
		"great depth":       {strings.Repeat("[", 20000), depth},
		"JSON depth":        {`{"a":` + nested(20000, "") + "}", depth},
		"depth by alias":    {"a: &a " + nested(150, "") + "\nb: " + nested(150, "*a"), depth},
		"alias in itself":   {"a: &a {<<: *a}", "its own anchor"},
		"aliased values":    {multiplied(30, "{a: b}"), "2000000 keys and values"},
		"aliases in flow":   {"{" + strings.ReplaceAll(multiplied(30, "a"), "\n", ",") + "}", "2000000 keys and values"},
		"aliased text":      {multiplied(3, strings.Repeat("a", 1<<20)), "64 MiB of text"},
		"aliases in stream": {strings.Repeat(second+multiplied(3, strings.Repeat("a", 1<<12))+"---\n", 100), "64 MiB of text"},
		"documents":         {strings.Repeat(second+"---\n", manifest.MaxObjects+1), objects},
		"JSON values":       {secondJSON + many(" 1"), objects},
	} {
		var err error
		used := allocated(func() { _, err = read(file.text) })
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(file.limit)), name)
		NewWithT(t).Expect(used).To(BeNumerically("<", 48<<20), name)
	}
}

func TestItemsOfListsCountAsObjects(t *testing.T) {
	list := func(items int) string {
		return `{"apiVersion":"v1","kind":"PodList","items":[` + strings.Repeat(`{"metadata":{"name":"a"}},`, items) + "null]}"
	}
	NewWithT(t).Expect(read(list(manifest.MaxObjects) + "\n" + list(1))).Error().To(MatchError(HavePrefix("f.yaml:2: the file passes the limit of 100000 objects")))
}

func TestLargeOrdinaryFilesAreRead(t *testing.T) {
	g := NewWithT(t)
	var pods, keys strings.Builder
	pods.WriteString("apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: first}\n  spec: &spec {containers: [{name: a, image: b}]}\n")
	for i := range 10000 {
		fmt.Fprintf(&pods, "- metadata: {name: pod-%d}\n  spec: {<<: *spec, priority: %[1]d}\n", i)
	}
	for i := range 100000 {
		fmt.Fprintf(&keys, "key-%d: a\n", i)
	}
	g.Expect(read(pods.String())).To(HaveLen(10001))
	g.Expect(read(second + keys.String())).To(HaveLen(1))
	g.Expect(read(second + "a: " + nested(manifest.MaxDepth-1, ""))).To(HaveLen(1))
}
