package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// logOptionsOf answers 400 for a value that cannot be read, and 422 for one that makes no sense.
func logOptionsOf(query url.Values) (corev1.PodLogOptions, error) {
	var errs []error
	flag := func(name string) bool { return ptr.Deref(parameter(query, name, strconv.ParseBool, &errs), false) }
	number := func(name string) *int64 {
		return parameter(query, name, func(s string) (int64, error) { return strconv.ParseInt(s, 10, 64) }, &errs)
	}
	options := corev1.PodLogOptions{
		Follow:       flag("follow"),
		Previous:     flag("previous"),
		Timestamps:   flag("timestamps"),
		SinceSeconds: number("sinceSeconds"),
		SinceTime:    parameter(query, "sinceTime", parseTime, &errs),
		TailLines:    number("tailLines"),
		LimitBytes:   number("limitBytes"),
		Stream:       new(corev1.LogStreamAll),
	}
	if stream := query.Get("stream"); stream != "" {
		options.Stream = &stream
	}
	if err := errors.Join(errs...); err != nil {
		return options, apierrors.NewBadRequest(err.Error())
	}
	if problem := problemWith(options); problem != "" {
		return options, refusal(http.StatusUnprocessableEntity, problem)
	}
	return options, nil
}

// parameter returns nil if the query leaves a parameter out, and adds to errs if it is unreadable.
func parameter[T any](query url.Values, name string, parse func(string) (T, error), errs *[]error) *T {
	text := query.Get(name)
	if text == "" {
		return nil
	}
	value, err := parse(text)
	if err != nil {
		*errs = append(*errs, fmt.Errorf("%s cannot be %q", name, text))
	}
	return &value
}

func parseTime(text string) (metav1.Time, error) {
	t, err := time.Parse(time.RFC3339, text)
	return metav1.NewTime(t), err
}

func problemWith(options corev1.PodLogOptions) string {
	stream := *options.Stream
	switch {
	case ptr.Deref(options.TailLines, 0) < 0:
		return "tailLines cannot be negative"
	case ptr.Deref(options.LimitBytes, 1) < 1:
		return "limitBytes must be positive"
	case ptr.Deref(options.SinceSeconds, 1) < 1:
		return "sinceSeconds must be positive"
	case options.SinceSeconds != nil && options.SinceTime != nil:
		return "sinceSeconds cannot be combined with sinceTime"
	case stream != corev1.LogStreamAll && stream != corev1.LogStreamStdout && stream != corev1.LogStreamStderr:
		return "stream must be All, Stdout or Stderr"
	case stream != corev1.LogStreamAll && options.TailLines != nil:
		return "tailLines cannot be combined with a single stream"
	}
	return ""
}
