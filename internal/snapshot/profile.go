package snapshot

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulerv1 "k8s.io/kube-scheduler/config/v1"
	"sigs.k8s.io/yaml"
)

// Profile is how one scheduler profile departs from the defaults.
type Profile struct {
	Scheduler string `json:"scheduler"`
	// Plugins are changes to the score plugins, in the order in which they apply.
	Plugins []PluginChange `json:"plugins,omitempty"`
	// FiltersOff are the filter plugins that are disabled; "*" is all.
	FiltersOff []string `json:"filtersOff,omitempty"`
	// FiltersOn are enabled again, or are not kube-scheduler's own.
	FiltersOn []string `json:"filtersOn,omitempty"`
	Extenders bool     `json:"extenders,omitzero"`

	Strategy           string                              `json:"strategy,omitempty"`
	FitResources       []schedulerv1.ResourceSpec          `json:"fitResources,omitempty"`
	Curve              []schedulerv1.UtilizationShapePoint `json:"curve,omitempty"`
	BalancedResources  []schedulerv1.ResourceSpec          `json:"balancedResources,omitempty"`
	HardAffinityWeight *int32                              `json:"hardAffinityWeight,omitempty"`
	AddedAffinity      *corev1.NodeAffinity                `json:"addedAffinity,omitempty"`
	// OwnSpread replaces the system's default spread with DefaultSpread.
	OwnSpread     bool                              `json:"ownSpread,omitzero"`
	DefaultSpread []corev1.TopologySpreadConstraint `json:"defaultSpread,omitempty"`
}

// PluginChange sets a score plugin's weight; zero turns it off, and "*" is all.
type PluginChange struct {
	Name   string `json:"name"`
	Weight int64  `json:"weight"`
}

// ProfilesOf keeps what the fit engine can honour of a scheduler configuration.
func ProfilesOf(config *schedulerv1.KubeSchedulerConfiguration) []Profile {
	given := config.Profiles
	if len(given) == 0 {
		given = []schedulerv1.KubeSchedulerProfile{{}}
	}
	var profiles []Profile
	for _, in := range given {
		p := Profile{Scheduler: cmp.Or(valueOf(in.SchedulerName), corev1.DefaultSchedulerName), Extenders: len(config.Extenders) > 0}
		plugins := valueOf(in.Plugins)
		for _, set := range []schedulerv1.PluginSet{plugins.MultiPoint, plugins.Score} {
			for _, plugin := range set.Disabled {
				p.Plugins = append(p.Plugins, PluginChange{Name: plugin.Name})
			}
			for _, plugin := range set.Enabled {
				p.Plugins = append(p.Plugins, PluginChange{Name: plugin.Name, Weight: max(int64(valueOf(plugin.Weight)), 1)})
			}
		}
		for _, plugin := range slices.Concat(plugins.MultiPoint.Disabled, plugins.Filter.Disabled) {
			p.FiltersOff = append(p.FiltersOff, plugin.Name)
		}
		for _, plugin := range slices.Concat(plugins.MultiPoint.Enabled, plugins.Filter.Enabled) {
			if !slices.ContainsFunc(plugins.Filter.Disabled, func(off schedulerv1.Plugin) bool { return off.Name == plugin.Name }) {
				p.FiltersOn = append(p.FiltersOn, plugin.Name)
			}
		}
		for _, config := range in.PluginConfig {
			p.keepArguments(config.Name, config.Args.Raw)
		}
		profiles = append(profiles, p)
	}
	return profiles
}

func (p *Profile) keepArguments(plugin string, raw []byte) {
	switch plugin {
	case "NodeResourcesFit":
		strategy := valueOf(arguments[schedulerv1.NodeResourcesFitArgs](raw).ScoringStrategy)
		p.Strategy, p.FitResources, p.Curve = string(strategy.Type), strategy.Resources, valueOf(strategy.RequestedToCapacityRatio).Shape
	case "NodeResourcesBalancedAllocation":
		p.BalancedResources = arguments[schedulerv1.NodeResourcesBalancedAllocationArgs](raw).Resources
	case "InterPodAffinity":
		p.HardAffinityWeight = arguments[schedulerv1.InterPodAffinityArgs](raw).HardPodAffinityWeight
	case "NodeAffinity":
		p.AddedAffinity = arguments[schedulerv1.NodeAffinityArgs](raw).AddedAffinity
	case "PodTopologySpread":
		spread := arguments[schedulerv1.PodTopologySpreadArgs](raw)
		p.OwnSpread, p.DefaultSpread = spread.DefaultingType == schedulerv1.ListDefaulting, spread.DefaultConstraints
	}
}

// A scheduler does not start with arguments that do not parse, so none are in force.
func arguments[T any](raw []byte) T {
	var args T
	_ = yaml.Unmarshal(raw, &args)
	return args
}
