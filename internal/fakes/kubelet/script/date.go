package script

import (
	"strconv"
	"strings"
	"time"
)

var dateLayouts = map[byte]string{
	'Y': "2006", 'y': "06", 'm': "01", 'd': "02", 'e': "_2", 'j': "002",
	'H': "15", 'I': "03", 'M': "04", 'S': "05", 'p': "PM",
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'Z': "MST", 'z': "-0700",
	'F': time.DateOnly, 'T': time.TimeOnly, 'D': "01/02/06", 'R': "15:04",
	'%': "%", 'n': "\n", 't': "\t",
}

func (sh *shell) date(args []string) int {
	format, utc := "%a %b %e %T %Z %Y", false
	for _, arg := range args {
		switch arg {
		case "-u", "--utc":
			utc = true
		case "-I", "-Idate":
			format = "%F"
		case "-Iseconds", "--iso-8601=seconds":
			format = "%FT%T+00:00"
		case "-R":
			format = "%a, %d %b %Y %T %z"
		default:
			var ok bool
			if format, ok = strings.CutPrefix(arg, "+"); !ok {
				return sh.refuse()
			}
		}
	}
	if !utc {
		// Whether another zone has any effect depends on the image.
		if zone, _ := sh.lookup("TZ"); zone != "" && zone != "UTC" && zone != "Etc/UTC" {
			return sh.refuse()
		}
	}
	sh.clockReads++
	sh.print(sh.formatTime(format, sh.world.Start.Add(sh.now).UTC()) + "\n")
	return 0
}

func (sh *shell) formatTime(format string, t time.Time) string {
	var out []byte
	for sh.spend(itemWork) {
		text, rest, found := strings.Cut(format, "%")
		if out = append(out, text...); !found {
			break
		}
		switch {
		case strings.HasPrefix(rest, "s"):
			out = strconv.AppendInt(out, t.Unix(), 10)
		case rest != "" && dateLayouts[rest[0]] != "":
			out = t.AppendFormat(out, dateLayouts[rest[0]])
		default:
			sh.refuse()
			return ""
		}
		format = rest[1:]
	}
	return string(out)
}
