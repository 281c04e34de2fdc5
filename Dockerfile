FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /decort-console ./cmd/web && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /decort-console /
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV CONSOLE_LISTEN=:8080 CONSOLE_DATA_DIR=/data SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/decort-console"]
CMD ["serve"]
