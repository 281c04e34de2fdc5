package catalog

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Overview is the first page of both modes.
var Overview = resource.Overview{
	{Title: "Quota", Modes: resource.UserOnly, Load: firstAccountQuota},
	inModes(resource.AdminOnly, related("Grids", gridKind, everything)),
	related("Kubernetes clusters", clusterKind, everything),
	related("Virtual machines", vmKind, everything),
}

func everything(resource.New) decort.Query { return decort.Query{} }

func inModes[T any](modes resource.Modes, panel resource.Panel[T]) resource.Panel[T] {
	panel.Modes = modes
	return panel
}

func firstAccountQuota(ctx context.Context, c *decort.Client, _ resource.New) (resource.Content, error) {
	page, err := c.Accounts(ctx, decort.Query{Size: 1})
	if err != nil || len(page.Items) == 0 {
		return resource.Content{Note: i18n.M("You have no account yet. Ask an administrator for access to one.")}, err
	}
	quotas, err := readQuotas(c, ctx, decort.Owner{AccountID: page.Items[0].ID})
	if err != nil || len(quotas) == 0 {
		return resource.Content{}, err
	}
	content := resource.Content{Note: i18n.M("Account %s", page.Items[0].Name), Meters: quotas[0].meters()}
	if page.Total > 1 {
		content.Note = i18n.M("Account %s. Your other accounts have their own, on their pages.", page.Items[0].Name)
	}
	return content, nil
}
