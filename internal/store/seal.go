package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
)

// ErrWrongKey means that the database was made with another secret key.
var ErrWrongKey = errors.New("the secret key is not the one that this database was made with")

// A sealer encrypts secrets at rest. Each is bound to its row's ID, so it cannot be moved to another.
type sealer struct {
	aead      cipher.AEAD
	digestKey []byte
}

func newSealer(secretKey string) (sealer, error) {
	key, err := hkdf.Key(sha256.New, []byte(secretKey), nil, "decort-console at rest", 32)
	if err != nil {
		return sealer{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return sealer{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return sealer{}, err
	}
	digestKey, err := hkdf.Key(sha256.New, []byte(secretKey), nil, "decort-console digests", 32)
	return sealer{aead, digestKey}, err
}

// blind keys a digest, so that a copy of the database cannot be used to test guesses at a password that went into it.
func (s sealer) blind(digest string) string {
	mac := hmac.New(sha256.New, s.digestKey)
	mac.Write([]byte(digest))
	return hex.EncodeToString(mac.Sum(nil))
}

func (s sealer) seal(id string, plain []byte) []byte { return s.aead.Seal(nil, nil, plain, []byte(id)) }

func (s sealer) open(id string, sealed []byte) ([]byte, error) {
	plain, err := s.aead.Open(nil, nil, sealed, []byte(id))
	if err != nil {
		return nil, ErrWrongKey
	}
	return plain, nil
}

// Seal encrypts something that is kept outside the database. It opens only for the same purpose, on any replica.
func (s *Store) Seal(purpose string, plain []byte) []byte { return s.sealer.seal(purpose, plain) }

// Unseal opens what Seal gave.
func (s *Store) Unseal(purpose string, sealed []byte) ([]byte, error) {
	return s.sealer.open(purpose, sealed)
}

// checkKey stops a start with the wrong key, which would otherwise strand every unfinished job.
func (s *Store) checkKey(ctx context.Context) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		sealed, err := selectOne(ctx, tx, scanOne[[]byte], `SELECT sealed FROM key_check`)
		if errors.Is(err, ErrNotFound) {
			_, err = execute(ctx, tx, `INSERT INTO key_check (sealed) VALUES ($1)`, s.sealer.seal("", nil))
		} else if err == nil {
			_, err = s.sealer.open("", sealed)
		}
		return err
	})
}
