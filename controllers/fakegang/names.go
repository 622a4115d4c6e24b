package fakegang

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// maxStem leaves room in a host name for a dash and the highest index.
	maxStem    = validation.DNS1123LabelMaxLength - len("-4999")
	digestSize = 10
)

// labelOf returns the value of the label that marks a gang's pods.
func labelOf(gang string) string {
	if len(gang) <= validation.LabelValueMaxLength {
		return gang
	}
	return withDigest(gang, validation.LabelValueMaxLength, gang)
}

// series names pods STEM-INDEX. The spare stem serves where another's pod has the usual name:
// one of an earlier gang, or of group a-b in gang c while this is group a in gang b-c.
type series struct{ usual, spare string }

func placeholderSeries(gang, group string, uid types.UID) series {
	return newSeries(uid, "tg", group, gang)
}

func memberSeries(gang, group string, uid types.UID) series { return newSeries(uid, gang, group) }

func newSeries(uid types.UID, parts ...string) series {
	stem, identity := strings.Join(parts, "-"), strings.Join(parts, "/")
	s := series{usual: stem, spare: withDigest(stem, maxStem, identity+"/"+string(uid))}
	if len(stem) > maxStem {
		s.usual = withDigest(stem, maxStem, identity)
	}
	return s
}

func withDigest(text string, limit int, identity string) string {
	head := strings.TrimRight(text[:min(len(text), limit-digestSize-1)], "-.")
	return fmt.Sprintf("%s-%.*x", head, digestSize/2, sha256.Sum256([]byte(identity)))
}

func nameOf(stem string, index int32) string { return fmt.Sprint(stem, "-", index) }

// indexOf returns the index in a name, if that is one of the series.
func (s series) indexOf(name string) (int32, bool) {
	dash := strings.LastIndexByte(name, '-')
	if dash < 0 || !slices.Contains([]string{s.usual, s.spare}, name[:dash]) {
		return 0, false
	}
	index, err := strconv.ParseInt(name[dash+1:], 10, 32)
	return int32(index), err == nil && strconv.FormatInt(index, 10) == name[dash+1:]
}
