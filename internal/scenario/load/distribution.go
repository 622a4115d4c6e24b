package load

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/shape"
)

// draw turns a fraction in [0, 1) into a value.
type draw func(fraction float64) string

// z95 is the 95th percentile of the standard normal distribution.
const z95 = 1.6448536269514722

// maxTime keeps the sums of long tails from overflowing.
const maxTime = 365 * 24 * time.Hour

// scale reads the parameters of one distribution, and writes what it draws in their manner.
type scale struct {
	isTime bool
	// step is the finest that any parameter is given in.
	step     float64
	format   resource.Format
	problems field.ErrorList
}

func (s *scale) read(path *field.Path, given intstr.IntOrString) float64 {
	if s.isTime {
		length, err := time.ParseDuration(given.String())
		if err != nil || length < 0 || length > maxTime {
			s.problems = append(s.problems, shape.Problem(path, "%q is not a duration of up to a year, such as 500ms or 2m", given.String()))
		}
		return float64(length)
	}
	quantity, err := resource.ParseQuantity(given.String())
	if err != nil || quantity.Sign() < 0 || quantity.AsApproximateFloat64() > 1e15 {
		s.problems = append(s.problems, shape.Problem(path, "%q is not a quantity, such as 4, 500m or 2Gi", given.String()))
	}
	step := 1.0
	if quantity.MilliValue()%1000 != 0 {
		step = 0.001
	} else if quantity.Format == resource.BinarySI && quantity.Value()%(1<<20) == 0 {
		step, s.format = 1<<20, resource.BinarySI
	}
	if !quantity.IsZero() {
		s.step = min(cmp.Or(s.step, step), step)
	}
	return quantity.AsApproximateFloat64()
}

func (s *scale) write(value float64) string {
	step := cmp.Or(s.step, 1)
	switch steps := int64(math.Round(min(value, 1e15) / step)); {
	case s.isTime:
		return time.Duration(min(value, float64(maxTime))).Round(time.Millisecond).String()
	case step < 1:
		return resource.NewMilliQuantity(steps, resource.DecimalSI).String()
	case s.format == resource.BinarySI:
		return resource.NewQuantity(steps*int64(step), s.format).String()
	default:
		return strconv.FormatInt(steps, 10)
	}
}

// atLeastOne keeps a distribution that has no lower bound from drawing a size of nothing.
func (s *scale) atLeastOne(value float64) string { return s.write(max(value, s.step)) }

func distribution(path *field.Path, d v1alpha1.Distribution, isTime bool) (draw, field.ErrorList) {
	s := &scale{isTime: isTime}
	var draws []draw
	if d.Constant != nil {
		draws = append(draws, s.choice(path.Child("constant"), []v1alpha1.Choice{{Value: *d.Constant}}))
	}
	if d.Choice != nil {
		draws = append(draws, s.choice(path.Child("choice"), d.Choice))
	}
	if d.Uniform != nil {
		low, high := s.bounds(path.Child("uniform"), "min", d.Uniform.Min, "max", d.Uniform.Max)
		// Each end is as likely as the values between them.
		draws = append(draws, func(f float64) string { return s.write(max(low, low-s.step/2+f*(high-low+s.step))) })
	}
	if d.Exponential != nil {
		mean := s.read(path.Child("exponential", "mean"), d.Exponential.Mean)
		draws = append(draws, func(f float64) string { return s.atLeastOne(-mean * math.Log1p(-f)) })
	}
	if d.LogNormal != nil {
		median, p95 := s.bounds(path.Child("logNormal"), "median", d.LogNormal.Median, "p95", d.LogNormal.P95)
		if median == 0 && len(s.problems) == 0 {
			s.problems = append(s.problems, shape.Problem(path.Child("logNormal", "median"), "must be more than zero"))
		}
		draws = append(draws, func(f float64) string {
			return s.atLeastOne(median * math.Pow(p95/median, math.Sqrt2*math.Erfinv(2*f-1)/z95))
		})
	}
	if len(draws) != 1 {
		return nil, field.ErrorList{shape.Problem(path, "give exactly one of constant, uniform, exponential, logNormal and choice")}
	}
	return draws[0], s.problems
}

func (s *scale) bounds(path *field.Path, lowName string, givenLow intstr.IntOrString, highName string, givenHigh intstr.IntOrString) (low, high float64) {
	if low, high = s.read(path.Child(lowName), givenLow), s.read(path.Child(highName), givenHigh); high < low {
		s.problems = append(s.problems, shape.Problem(path.Child(highName), "must not be less than %s", lowName))
	}
	return low, high
}

func (s *scale) choice(path *field.Path, choices []v1alpha1.Choice) draw {
	var ends []float64
	total := 0.0
	for _, choice := range choices {
		if s.isTime {
			s.read(path, choice.Value)
		}
		total += float64(max(choice.Weight, 1))
		ends = append(ends, total)
	}
	return func(f float64) string {
		return choices[slices.IndexFunc(ends, func(end float64) bool { return f*total < end })].Value.String()
	}
}
