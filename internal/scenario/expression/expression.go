// Package expression compiles and evaluates a scenario's CEL.
package expression

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/backlot-testbed/backlot/internal/shape"
)

// Subject is the variable that an expression is about.
type Subject string

// The subjects.
const (
	Object     Subject = "object"
	Objects    Subject = "objects"
	Scheduling Subject = "scheduling"
)

// The cost limits of one evaluation. That of one object is Kubernetes' own.
const (
	objectCost = celconfig.PerCallLimit
	listCost   = 10 * objectCost
)

// ErrTooCostly means that an evaluation was cut short, and says nothing either way.
var ErrTooCostly = errors.New("the expression is past the cost limit")

// Expression is a test of one subject.
type Expression struct {
	Text    string
	Subject Subject

	env     *cel.Env
	tree    *cel.Ast
	program cel.Program
}

// Compile checks an expression that is about one of the subjects. t is the subject's type, or for Objects that of each.
func Compile(text string, t *shape.Type, subjects ...Subject) (*Expression, error) {
	base := environment.MustBaseEnvSet(version.MajorMinor(1, 37)).StoredExpressionsEnv()
	kinds := provider{base.CELTypeProvider(), map[string]*shape.Type{}}
	kinds.add(t)
	options := []cel.EnvOption{cel.CustomTypeProvider(kinds), cel.EnableMacroCallTracking()}
	for _, subject := range subjects {
		variable := typeOf(t)
		if subject == Objects {
			variable = types.NewListType(variable)
		}
		options = append(options, cel.Variable(string(subject), variable))
	}
	env, err := base.Extend(options...)
	if err != nil {
		return nil, err
	}
	tree, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("%s, at column %d of: %s", strings.TrimSuffix(first.Message, " (in container '')"),
			first.Location.Column()+1, strings.Split(text, "\n")[max(first.Location.Line(), 1)-1])
	}
	e := &Expression{Text: strings.TrimSpace(text), env: env, tree: tree}
	if err := e.check(subjects); err != nil {
		return nil, err
	}
	e.program, err = e.plan(tree)
	return e, err
}

func (e *Expression) plan(tree *cel.Ast) (cel.Program, error) {
	limit := uint64(objectCost)
	if e.Subject == Objects {
		limit = listCost
	}
	return e.env.Program(tree, cel.CostLimit(limit), cel.InterruptCheckFrequency(celconfig.CheckFrequency))
}

// check refuses an expression whose result could not depend on its subject.
func (e *Expression) check(subjects []Subject) error {
	if result := e.tree.OutputType(); result != types.BoolType && result != types.DynType {
		return fmt.Errorf("it must be true or false, and is of type %s", result)
	}
	for _, node := range e.nodes() {
		if name := Subject(node.AsIdent()); slices.Contains(subjects, name) && !isLoopVariable(node) {
			if e.Subject != "" && e.Subject != name {
				return fmt.Errorf("it uses both %s and %s; use one", e.Subject, name)
			}
			e.Subject = name
		}
		if sides := compared(node); len(sides) == 2 && slices.ContainsFunc(sides, isOf(types.NullTypeKind)) && slices.ContainsFunc(sides, isOf(types.StructKind)) {
			return errors.New("an object that is left out reads as an empty one, and never as null; use has()")
		}
	}
	if e.Subject == "" {
		return fmt.Errorf("it asserts nothing, since it does not use %s", subjects[0])
	}
	return nil
}

func (e *Expression) nodes() []ast.NavigableExpr {
	return ast.MatchDescendants(ast.NavigateAST(e.tree.NativeRep()), ast.AllMatcher())
}

func isLoopVariable(name ast.NavigableExpr) bool {
	for inner := name; ; {
		outer, ok := inner.Parent()
		if !ok {
			return false
		}
		if loop := outer.AsComprehension(); outer.Kind() == ast.ComprehensionKind && loop.IterVar() == name.AsIdent() && loop.IterRange().ID() != inner.ID() {
			return true
		}
		inner = outer
	}
}

// compared returns the sides of == or !=.
func compared(node ast.NavigableExpr) []ast.NavigableExpr {
	if function := node.AsCall().FunctionName(); function == operators.Equals || function == operators.NotEquals {
		return node.Children()
	}
	return nil
}

func isOf(kind types.Kind) func(ast.NavigableExpr) bool {
	return func(node ast.NavigableExpr) bool { return node.Type().Kind() == kind }
}

// Reads reports whether the expression may look at a field of this name.
func (e *Expression) Reads(name string) bool {
	return e != nil && slices.ContainsFunc(e.nodes(), func(node ast.NavigableExpr) bool {
		return node.AsSelect().FieldName() == name || node.AsLiteral() == types.String(name)
	})
}

// Guesses returns the texts with which the expression compares something.
func (e *Expression) Guesses() (texts []string) {
	for _, node := range e.nodes() {
		for _, side := range compared(node) {
			if text, ok := side.AsLiteral().(types.String); ok {
				texts = append(texts, string(text))
			}
		}
	}
	return texts
}

var asksForNone = regexp.MustCompile(`^(size\(objects\)|objects\.size\(\)) *== *0$`)

// AsksForNone reports whether all that the expression says is that there are no objects.
func (e *Expression) AsksForNone() bool { return e != nil && asksForNone.MatchString(e.Text) }

// Holds evaluates the expression. An error other than ErrTooCostly is about this value, such as a key that it lacks.
func (e *Expression) Holds(ctx context.Context, subject Value) (bool, error) {
	result, _, err := e.program.ContextEval(ctx, map[string]any{string(e.Subject): subject})
	if cancelled, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && cancelled.Cause == interpreter.CostLimitExceeded {
		return false, fmt.Errorf("%w: %s", ErrTooCostly, e.Text)
	} else if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("the result is of type %s, and not true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}
