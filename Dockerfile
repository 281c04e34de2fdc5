FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /decort-console ./cmd/web \
    && scripts/licences >/THIRD_PARTY_LICENSES.txt && mkdir /data

# e2e/container_test.go lays this stage out in a chroot and runs it.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /decort-console /decort-console
COPY --from=build /THIRD_PARTY_LICENSES.txt /THIRD_PARTY_LICENSES.txt
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV CONSOLE_LISTEN=:8080 CONSOLE_DATA_DIR=/data SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=1m CMD ["/decort-console", "health"]
ENTRYPOINT ["/decort-console"]
CMD ["serve"]
