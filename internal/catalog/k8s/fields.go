package k8s

import (
	"encoding/json"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const (
	minGroupName = 3 // the platform's limit
	// maxWorkers stands where the template's own maximum is not visible.
	maxWorkers = 1000

	hostPattern = `[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`
	wordPattern = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`
)

// These are Kubernetes's own rules. The platform would find a breach only when a node fails to join.
var (
	markKey      = regexp.MustCompile(`^(` + hostPattern + `/)?` + wordPattern + `$`)
	markValue    = regexp.MustCompile(`^(` + wordPattern + `)?$`)
	sanName      = regexp.MustCompile(`^(\*\.)?` + hostPattern + `$`)
	taintEffects = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
)

func nodeSizeFields(f *resource.Form, node *decort.NodeSpec, prefix string, cpu, ram int) {
	compute.CPUField(f, &node.CPU, prefix+"_cpu").Default(cpu)
	compute.RAMField(f, &node.RAM, prefix+"_ram").Default(ram).Hint("The size of a node cannot be changed later.")
	f.DiskSize(&node.DiskGB, prefix+"_disk", "Disk").Optional().Hint("Empty means the size of the image.")
}

func nodeStorageFields(f *resource.Form, into *decort.NodeStorage) {
	f.Folded("Storage")
	fields.SEP(f, &into.SepID).Optional().Hint("Empty means that of the image.")
	fields.Pool(f, &into.Pool, into.SepID).Optional().
		Must(func(string) bool { return into.SepID != 0 }, "A pool counts only with a storage endpoint.")
}

// workerGroupFields starts from the platform's default size.
// others are the cluster's other groups, and most is the template's limit on all its
// workers.
func workerGroupFields(f *resource.Form, group *decort.NewWorkerGroup, others []decort.NodeGroup, most int) {
	name := f.Text(&group.Name, "worker_group", "Group name").
		Must(func(name string) bool {
			n := utf8.RuneCountInString(name)
			return n >= minGroupName && n <= fields.MaxName
		}, "Use from %s to %s characters.", minGroupName, fields.MaxName).
		Must(markValue.MatchString,
			"It becomes a node label, so use up to 63 Latin letters, digits and - _ . with a letter or a digit at each end.").
		Must(func(name string) bool {
			return !slices.ContainsFunc(others, func(g decort.NodeGroup) bool { return g.Name == name })
		}, "This name is taken.")
	if len(others) == 0 {
		name.Default("workers")
	}
	f.Int(&group.Count, "workers", "Workers").Default(1).Min(1).Check(withinTemplate(most, nodeCount(others)))
	nodeSizeFields(f, &group.NodeSpec, "worker", 1, 1024)
}

// withinTemplate checks a number of workers against the template's maximum, which is 0 where it is not visible.
func withinTemplate(most, others int) func(int) error {
	return func(count int) error {
		switch {
		case most > 0 && count > most-others:
			return i18n.M("The template allows at most %s {worker|workers} in a cluster, and its other groups have %s.",
				most, others)
		case count > maxWorkers:
			return i18n.M("Use a value from %s to %s.", 1, maxWorkers)
		}
		return nil
	}
}

func workerSetupFields(f *resource.Form, group *decort.NewWorkerGroup) {
	f.Assignments((*[]string)(&group.Labels), "labels", "Node labels", checkLabel).Optional().Example("tier=web").
		Hint("Labels, taints and annotations are set once, when the group is added.")
	form.List(f.Form, &group.Taints, "taints", "Taints", parseTaint, strings.Clone).Optional().
		Example("dedicated=gpu:NoSchedule")
	f.Assignments(&group.Annotations, "annotations", "Annotations", func(key, _ string) error {
		return checkMarkKey(key)
	}).Optional().Example("owner=Web team")
	compute.CloudInitField(f, &group.CloudInit).Optional()
}

func checkMarkKey(key string) error {
	switch {
	case strings.HasPrefix(key, decort.GroupLabel):
		return i18n.M("Keys that start with %s belong to the platform.", decort.GroupLabel)
	case !markKey.MatchString(key):
		return i18n.M(
			"A key is up to 63 Latin letters, digits and - _ . after an optional prefix such as example.com/.")
	}
	return nil
}

func checkLabel(key, value string) error {
	if !markValue.MatchString(value) {
		return i18n.M("A value is up to 63 Latin letters, digits and - _ . with a letter or a digit at each end.")
	}
	return checkMarkKey(key)
}

// parseTaint also takes kubectl's key:Effect, and an effect in any case.
func parseTaint(text string) (string, error) {
	pair, effect, _ := strings.Cut(text, ":")
	i := slices.IndexFunc(taintEffects, func(known string) bool { return strings.EqualFold(known, effect) })
	if i < 0 {
		return "", i18n.M("Write it as key=value:Effect, with no spaces. The effects are %s.",
			strings.Join(taintEffects, ", "))
	}
	key, value, _ := strings.Cut(pair, "=")
	return key + "=" + value + ":" + taintEffects[i], checkLabel(key, value)
}

func parseSAN(text string) (string, error) {
	text = strings.TrimSuffix(strings.ToLower(text), ".")
	if address, err := netip.ParseAddr(text); err == nil {
		return address.String(), nil
	}
	if !sanName.MatchString(text) || strings.Trim(text, "0123456789.") == "" {
		return "", i18n.M("Use an IP address or a DNS name, with no scheme or port.")
	}
	return text, nil
}

func kubeadmFields(f *resource.Form, into *decort.Kubeadm) {
	kubeadmField(f, &into.Init, "init_configuration", "InitConfiguration")
	kubeadmField(f, &into.Cluster, "cluster_configuration", "ClusterConfiguration")
	kubeadmField(f, &into.Kubelet, "kubelet_configuration", "KubeletConfiguration")
	kubeadmField(f, &into.KubeProxy, "kube_proxy_configuration", "KubeProxyConfiguration")
	kubeadmField(f, &into.Join, "join_configuration", "JoinConfiguration")
}

// kubeadmField takes the YAML that kubeadm's manual shows, or JSON, and gives the JSON that the platform wants.
func kubeadmField(f *resource.Form, into *string, name string, kind i18n.Key) {
	var text string
	f.Document(&text, name, kind).Optional().Hint("YAML or JSON.").Check(func(text string) (err error) {
		*into, err = kubeadmJSON(text, string(kind))
		return err
	})
}

var secondDocument = regexp.MustCompile(`(?m)^[^#\s-].*\n(.*\n)*---.*\n\s*\S`)

func kubeadmJSON(text, kind string) (string, error) {
	if err := compute.CheckYAML(text); err != nil {
		return "", err
	}
	if secondDocument.MatchString(text) {
		return "", i18n.M("This has several documents. Put each into the field of its kind.")
	}
	var settings map[string]any // whatever this release of kubeadm takes
	err := yaml.Unmarshal([]byte(text), &settings)
	encoded, encodeErr := json.Marshal(settings)
	if err != nil || encodeErr != nil || len(settings) == 0 {
		return "", i18n.M("Use YAML or JSON with keys and values, each key given once.")
	}
	if given, ok := settings["kind"]; ok && given != kind {
		return "", i18n.M("Its kind is not %s. Put it into the field of its kind.", kind)
	}
	return string(encoded), nil
}

// nodeDemands is the quota that new nodes take.
// A disk of the image's size counts as 0, as users cannot see a template's
// images.
func nodeDemands(cpuField, ramField, diskField string, specs ...decort.NodeSpec) []quota.Demand {
	demands := []quota.Demand{quota.CPU.Demand(0, cpuField), quota.RAM.Demand(0, ramField),
		quota.DiskMax.Demand(0, diskField)}
	for _, spec := range specs {
		for i, amount := range []int{spec.CPU, spec.RAM, spec.DiskGB} {
			demands[i].Amount += spec.Count * amount
		}
	}
	return demands
}
