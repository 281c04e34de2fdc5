package terraform

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"decort-console/internal/decort"
)

// The provider's types of resource that others refer to.
const (
	groupKind    = "decort_resgroup"
	networkKind  = "decort_vins"
	diskKind     = "decort_disk"
	vmKind       = "decort_kvmvm"
	balancerKind = "decort_lb"
	clusterKind  = "decort_k8s"
	serviceKind  = "decort_bservice"
)

// A part is one of the platform's objects.
type part struct {
	kind string
	id   decort.ID
}

// A file is an export that is being written.
type file struct {
	provider  provider
	resources *hclwrite.File
	// taken has every address, and written those of the objects that have an ID.
	taken   map[string]bool
	written map[part]string
	// ofClusters has what the written clusters bring with them.
	ofClusters  map[part]bool
	leftOut     []string
	needsPolicy bool
}

func newFile(p provider) *file {
	return &file{provider: p, resources: hclwrite.NewEmptyFile(), taken: map[string]bool{},
		written: map[part]string{}, ofClusters: map[part]bool{}}
}

// A resource is a resource block.
type resource struct {
	body
	// address is its type and label, such as decort_kvmvm.web_01.
	address string
	ignored []hclwrite.Tokens
	// holdsData keeps Terraform from destroying it.
	holdsData bool
}

// add writes an import block, and begins the resource. The parts of its ID are joined with #.
func (f *file) add(kind, name string, importID ...string) *resource {
	label := f.freeLabel(kind, name)
	address, top := kind+"."+label, body{f.resources.Body()}
	imported := top.block("import")
	imported.reference("to", address)
	imported.text("id", strings.Join(importID, "#"))
	top.AppendNewline()
	return &resource{body: body{top.AppendNewBlock("resource", []string{kind, label}).Body()}, address: address}
}

// addObject is add for what others may refer to by its ID.
func (f *file) addObject(kind string, o decort.Object) *resource {
	r := f.add(kind, o.Name, o.Key())
	f.written[part{kind, o.ID}] = r.address
	return r
}

// idOf refers to an object of the file, and gives the ID of any other.
func (f *file) idOf(kind string, id decort.ID) hclwrite.Tokens {
	if address, ok := f.written[part{kind, id}]; ok {
		return reference(address, "id")
	}
	return hclwrite.TokensForValue(cty.NumberIntVal(int64(id)))
}

// ignore puts arguments under ignore_changes. They still count when the resource is made anew.
func (r *resource) ignore(names ...string) {
	for _, name := range names {
		r.ignored = append(r.ignored, reference(name))
	}
}

// lifecycle ends a resource that may need one.
func (r *resource) lifecycle() {
	if !r.holdsData && len(r.ignored) == 0 {
		return
	}
	lifecycle := r.block("lifecycle")
	if r.holdsData {
		lifecycle.flag("prevent_destroy", true)
	}
	if len(r.ignored) > 0 {
		lifecycle.SetAttributeRaw("ignore_changes", hclwrite.TokensForTuple(r.ignored))
	}
}

// leaveOut names an object in the opening comment, with the cause.
func (f *file) leaveOut(noun string, o decort.Object, why string) {
	f.leftOut = append(f.leftOut, fmt.Sprintf("%s %q (%d): %s", noun, o.Name, o.ID, why))
}

// leaveOutOf names a part or a setting of a written resource.
func (f *file) leaveOutOf(r *resource, what string) {
	f.leftOut = append(f.leftOut, fmt.Sprintf("Of %s: %s", r.address, what))
}

// settled leaves out what is half made, changing or deleted. The provider fails on it, or restores it.
func (f *file) settled(noun string, o decort.Object) bool {
	if o.Status == decort.Modeled || o.Status.Busy() || o.Status.Gone() {
		f.leaveOut(noun, o, fmt.Sprintf("its status is %q", o.Status))
		return false
	}
	return true
}
