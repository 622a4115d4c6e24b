package expression

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backlot-testbed/backlot/internal/redact"
)

// shownItems bounds what is shown of a list.
const shownItems = 10

// Explain says what the parts of the expression come to for a subject. With secret, it shows only numbers and truths.
func (e *Expression) Explain(ctx context.Context, subject Value, secret bool) string {
	var lines []string
	whole := e.tree.NativeRep().Expr()
	parts := operands(whole)
	if len(parts) > 1 && parts[0] == whole {
		parts = parts[1:]
	}
	for _, part := range parts {
		text, err := cel.ExprToString(part, e.tree.NativeRep().SourceInfo())
		if err != nil || !strings.Contains(text, string(e.Subject)) {
			continue
		}
		line := text + " is " + e.show(ctx, text, subject, secret)
		if text == string(Objects) {
			line = fmt.Sprintf("objects has %d items", subject.(traits.Lister).Size())
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// operands returns the parts whose values tell why an expression is false.
func operands(node ast.Expr) (parts []ast.Expr) {
	call := node.AsCall()
	_, isOperator := operators.FindReverse(call.FunctionName())
	switch name := call.FunctionName(); {
	case node.Kind() == ast.ComprehensionKind:
		return append([]ast.Expr{node}, operands(node.AsComprehension().IterRange())...)
	case call.IsMemberFunction() && name != "size":
		return append([]ast.Expr{node}, operands(call.Target())...)
	case !isOperator || name == operators.Index || name == operators.OptIndex || name == operators.OptSelect:
		return []ast.Expr{node}
	}
	for _, argument := range call.Args() {
		parts = append(parts, operands(argument)...)
	}
	return parts
}

func (e *Expression) show(ctx context.Context, text string, subject Value, secret bool) string {
	tree, issues := e.env.Compile(text)
	if issues.Err() != nil {
		return "unknown"
	}
	program, err := e.plan(tree)
	if err != nil {
		return "unknown"
	}
	result, _, err := program.ContextEval(ctx, map[string]any{string(e.Subject): subject})
	switch {
	case err != nil:
		return "an error: " + err.Error()
	case secret && result.Type() != types.BoolType && result.Type() != types.IntType:
		return redact.Mask
	}
	encoded, err := json.Marshal(plain(result))
	if err != nil {
		return types.Format(result)
	}
	return string(encoded)
}

// plain returns a value as JSON would hold it. An object with a name is shown by that.
func plain(v Value) any {
	switch v := v.(type) {
	case record:
		if name, _, _ := unstructured.NestedString(v.Value().(map[string]any), "metadata", "name"); name != "" {
			return name
		}
	case traits.Mapper:
		entries := map[string]any{}
		for keys := v.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			entries[fmt.Sprint(key.Value())] = plain(v.Get(key))
		}
		return entries
	case traits.Lister:
		items, size := []any{}, v.Size().(types.Int)
		for i := range min(size, shownItems) {
			items = append(items, plain(v.Get(i)))
		}
		if size > shownItems {
			items = append(items, fmt.Sprintf("and %d more", size-shownItems))
		}
		return items
	case types.Duration:
		return v.String()
	case types.Null:
		return nil
	}
	return v.Value()
}
