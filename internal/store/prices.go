package store

import (
	"context"
	"database/sql"

	"decort-console/internal/billing"
)

// Tariff reads all price lists.
func (s *Store) Tariff(ctx context.Context) (billing.Tariff, error) {
	return readTariff(ctx, s.readers)
}

func readTariff(ctx context.Context, q querier) (billing.Tariff, error) {
	return selectAll(ctx, q, scanJSON[billing.PriceList], `SELECT body FROM price_lists ORDER BY first_day`)
}

// ChangeTariff stores what a change makes of the lists as they are now. detail is for the audit log.
func (s *Store) ChangeTariff(
	ctx context.Context, by Actor, detail string, change func(billing.Tariff) (billing.Tariff, error),
) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		was, err := readTariff(ctx, tx)
		if err != nil {
			return err
		}
		changed, err := change(was)
		if err != nil || asJSON(changed) == asJSON(was) {
			return err
		}
		if _, err := execute(ctx, tx, `DELETE FROM price_lists`); err != nil {
			return err
		}
		err = insertAll(ctx, tx, `INSERT INTO price_lists (first_day, body) VALUES %s`, changed,
			func(l billing.PriceList) []any { return []any{l.From, asJSON(l)} })
		if err != nil {
			return err
		}
		return audit(ctx, tx, AuditEntry{Actor: by, Event: PricesChanged, Detail: detail})
	})
}
