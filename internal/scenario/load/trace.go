package load

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

// table is a trace. Its columns' names are in lower case.
type table struct {
	columns []string
	rows    [][]string
	// lines holds the line of each row.
	lines []int
}

func readTrace(text string) (*table, error) {
	reader := csv.NewReader(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))))
	reader.TrimLeadingSpace, reader.Comment, reader.FieldsPerRecord = true, '#', -1
	t := &table{}
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		line, _ := reader.FieldPos(0)
		switch {
		case strings.Join(row, "") == "":
		case t.columns == nil:
			err = t.setHeader(row)
		default:
			err = t.addRow(row, line)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if len(t.rows) == 0 || len(t.rows) > v1alpha1.MaxGenerated {
		return nil, fmt.Errorf("it has %d rows below its header, and must have from 1 to %d", len(t.rows), v1alpha1.MaxGenerated)
	}
	return t, nil
}

func (t *table) setHeader(row []string) error {
	for _, cell := range row {
		name := strings.ToLower(cell)
		switch {
		case strings.ContainsAny(name, ";\t|"):
			return fmt.Errorf("the header %q must be separated by commas", cell)
		case name != "" && slices.Contains(t.columns, name):
			return fmt.Errorf("two columns are named %q", cell)
		}
		t.columns = append(t.columns, name)
	}
	return nil
}

func (t *table) addRow(row []string, line int) error {
	if len(row) != len(t.columns) {
		return fmt.Errorf("it has %d cells, and the header has %d", len(row), len(t.columns))
	}
	for i, column := range t.columns {
		if column != arrival && column != runTime {
			continue
		}
		length, err := time.ParseDuration(row[i])
		if seconds, notNumber := strconv.ParseFloat(row[i], 64); notNumber == nil {
			length, err = time.ParseDuration(strconv.FormatFloat(seconds, 'f', -1, 64) + "s")
		}
		if err != nil || length < 0 || length > maxTime {
			return fmt.Errorf("%s is %q; give seconds, or a duration such as 1m30s, of up to a year", column, row[i])
		}
		row[i] = length.String()
	}
	t.rows, t.lines = append(t.rows, row), append(t.lines, line)
	return nil
}
