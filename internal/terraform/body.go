package terraform

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"decort-console/internal/decort"
)

// A body is the inside of a block.
type body struct{ *hclwrite.Body }

// text is the only way in which users' text reaches an argument. hclwrite escapes quotes, newlines and templates.
func (b body) text(name, value string) { b.SetAttributeValue(name, cty.StringVal(value)) }

func (b body) textIfAny(name, value string) {
	if value != "" {
		b.text(name, value)
	}
}

func (b body) number(name string, value int) {
	b.SetAttributeValue(name, cty.NumberIntVal(int64(value)))
}

func (b body) numberIfAny(name string, value int) {
	if value != 0 {
		b.number(name, value)
	}
}

func (b body) id(name string, id decort.ID) { b.number(name, int(id)) }

func (b body) flag(name string, value bool) { b.SetAttributeValue(name, cty.BoolVal(value)) }

func (b body) reference(name string, path ...string) { b.SetAttributeRaw(name, reference(path...)) }

// block adds a nested block, after an empty line.
func (b body) block(name string) body {
	b.AppendNewline()
	return body{b.AppendNewBlock(name, nil).Body()}
}

// reference takes only our own words, and labels.
func reference(path ...string) hclwrite.Tokens {
	return hclwrite.TokensForIdentifier(strings.Join(path, "."))
}

// comment makes a comment of each line. Users' text in it must be quoted with %q, which leaves no control character.
func comment(text string) (tokens hclwrite.Tokens) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace("# "+line) + "\n"
		tokens = append(tokens, &hclwrite.Token{Type: hclsyntax.TokenComment, Bytes: []byte(line)})
	}
	return tokens
}
