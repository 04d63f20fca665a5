# The last stage is the portal. `trial` is a small Slurm to try it on.

FROM node:22-bookworm-slim AS styles
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci
COPY frontend frontend
RUN npm run build

FROM debian:bookworm-slim AS system
ENV LANG=C.UTF-8
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates procps python3 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 990 --create-home --home-dir /var/lib/slipway --password '*' slipway \
    && chmod 700 /var/lib/slipway \
    && mkdir -p /etc/slipway/clusters.d /etc/slipway/accounts

FROM system AS installed
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
WORKDIR /source
COPY requirements.txt ./
RUN python3 -m venv /opt/slipway && /opt/slipway/bin/pip install -r requirements.txt
COPY . .
COPY --from=styles /source/static/vendor static/vendor
RUN /opt/slipway/bin/pip install --no-deps .

FROM system AS trial
COPY scripts/packages-desktop.txt /tmp/
RUN apt-get update \
    && sed 's/[ #].*//' /tmp/packages-desktop.txt \
        | xargs apt-get install --yes --no-install-recommends \
            iproute2 jupyter-notebook munge octave openssh-server slurm-wlm \
    && rm -rf /var/lib/apt/lists/* /etc/munge/munge.key /etc/ssh/ssh_host_* \
    && useradd --uid 1000 --create-home --shell /bin/bash --password '*' researcher \
    && useradd --uid 1001 --create-home --shell /bin/bash --password '*' author \
    && echo CgroupPlugin=cgroup/v1 > /etc/slurm/cgroup.conf
COPY deploy/trial /opt/trial
COPY deploy/trial/slurm.conf /etc/slurm/
CMD ["/opt/trial/start.sh"]

FROM system AS portal
# The cluster's users must resolve here. extrausers reads them from /etc/slipway/accounts.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        bubblewrap curl git libnss-extrausers openssh-client ruby ruby-activesupport tzdata \
    && rm -rf /var/lib/apt/lists/* /var/lib/extrausers \
    && ln -s /etc/slipway/accounts /var/lib/extrausers \
    && sed -i -E '/^(passwd|group):/ s/$/ extrausers/' /etc/nsswitch.conf
COPY --from=installed /opt/slipway /opt/slipway
ENV PATH=/opt/slipway/bin:$PATH SLIPWAY_DATA=/var/lib/slipway
USER slipway
WORKDIR /var/lib/slipway
EXPOSE 8000 8001
CMD ["slipway", "web", "--host", "0.0.0.0"]
