package sim

func init() { read(both, "rg/listResourceConsumption", "", listGroupQuotaUses) }

type groupQuotaUseWire struct {
	consumptionWire
	RGID int `json:"rgid"`
}

type brokerGroupUseWire struct {
	Consumed usageWire `json:"Consumed"`
	Reserved usageWire `json:"Reserved"`
	RGID     int       `json:"rgid"`
}

func (c *call) groupQuotaUse(g *Group) groupQuotaUseWire {
	return groupQuotaUseWire{c.groupUsage(g).wire(g.Quota), g.ID}
}

func (c *call) brokerGroupUse(g *Group) brokerGroupUseWire {
	use := c.groupQuotaUse(g)
	return brokerGroupUseWire{use.Consumed, use.Reserved, g.ID}
}

func listGroupQuotaUses(c *call) (any, error) {
	groups := c.Groups.Where(func(g *Group) bool { return g.live() && c.sees(g) })
	if c.broker {
		return paged(c, groups, c.brokerGroupUse), nil
	}
	return paged(c, groups, c.groupQuotaUse), nil
}
