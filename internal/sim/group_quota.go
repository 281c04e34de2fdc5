package sim

func init() { read(cloudapi, "rg/listResourceConsumption", "", listGroupQuotaUses) }

type groupQuotaUseWire struct {
	consumptionWire
	RGID int `json:"rgid"`
}

func listGroupQuotaUses(c *call) (any, error) {
	return paged(c, c.Groups.Where(func(g *Group) bool { return g.live() && c.sees(g) }),
		func(g *Group) groupQuotaUseWire {
			return groupQuotaUseWire{c.groupUsage(g).wire(g.Quota), g.ID}
		}), nil
}
