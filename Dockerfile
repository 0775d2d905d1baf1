# A Beam worker with the CUDA libraries. The host supplies a driver for CUDA 13.
# BEAM must be the version that launches the pipeline.
ARG BEAM=2.79.0
FROM apache/beam_python3.11_sdk:${BEAM} AS beam

FROM python:3.11-slim
ARG BEAM
COPY pyproject.toml setup.py README.md LICENSE /src/
COPY jurisner /src/jurisner
RUN pip install --no-cache-dir "/src[gpu,s3]" "apache-beam[gcp]==${BEAM}" gcsfs && rm -r /src
COPY --from=beam /opt/apache/beam /opt/apache/beam
ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
ENTRYPOINT ["/opt/apache/beam/boot"]
