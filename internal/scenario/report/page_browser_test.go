package report

import (
	"cmp"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

// browse returns the document as Chromium has it once the page's script has run.
func browse(t *testing.T, page, filter string) string {
	t.Helper()
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("BACKLOT_NEED_CHROMIUM") == "" {
		t.Skipf("this test needs Chromium, on the PATH or in $CHROMIUM: %v", err)
	}
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "report.html")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(file, []byte(page), 0o600)).To(Succeed())
	command := exec.CommandContext(t.Context(), chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir="+t.TempDir(), "--enable-logging=stderr", "--dump-dom")
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	command.Args = append(command.Args, (&url.URL{Scheme: "file", Path: file}).String()+"#filter="+url.QueryEscape(filter))
	var log strings.Builder
	command.Stderr = &log
	document, err := command.Output()
	g.Expect(err).NotTo(HaveOccurred(), log.String())
	g.Expect(log.String()).NotTo(ContainSubstring(":CONSOLE"), "the script failed, or the policy refused a part of the page")
	return string(document)
}

func TestMarkupStaysTextInABrowser(t *testing.T) {
	const markup = `" injected='' x='</script></title></pre><!--<img id=injected>&lt;`
	var fields []string
	result := everyPart(func(field string) string {
		fields = append(fields, field)
		return "[" + field + "]" + markup
	})
	g, document := NewWithT(t), browse(t, pageOf(t, result), markup)
	g.Expect(found(`(<img id="injected"| injected="")`, document)).To(BeEmpty())
	for _, field := range fields {
		asText := "[" + field + "]" + strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(markup)
		g.Expect(strings.Contains(document, asText)).To(BeTrue(), "the %s is not shown as it is", field)
	}
}

func TestTheJournalIsFilteredInABrowser(t *testing.T) {
	few := everyPart(strings.ToUpper)
	few.Timeline.Journal = &timeline.Journal{Seen: 4, Calls: []journal.Call{
		{Layer: journal.API, Method: "update", Resource: "pods", Name: "wanted", Code: 409},
		{Layer: journal.API, Method: "update", Resource: "pods", Name: "fine", Code: 200},
		{Layer: journal.API, Method: "get", Resource: "pods", Name: "read", Code: 404},
		{Layer: journal.API, Method: "update", Resource: "nodes", Name: "other", Code: 409},
	}}
	g, document := NewWithT(t), browse(t, pageOf(t, few, largeRun(1000)), "PODS is:write -200")
	g.Expect(found(`<output>(.*?)</output>`, document)).To(HaveExactElements("1 of 4 match", MatchRegexp(`^49\d\d of 5000 match; \d+ to \d+ shown$`)))
	bodies := found(`</thead><tbody>(.*?)</tbody>`, document)
	g.Expect(found(`<td>pods</td><td>(.*?)</td>`, bodies[0])).To(HaveExactElements("wanted"))
	g.Expect(strings.Count(bodies[1], "<tr")).To(Equal(50))
}
