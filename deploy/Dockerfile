# Build from the repository's root: docker build -f deploy/Dockerfile .
# torch's wheels bring CUDA with them, so this one image serves the web, CPU and GPU roles.
FROM python:3.12-slim-bookworm

ARG EXTRAS=whisperx,tts
COPY . /src
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode --constraint /src/constraints.txt "/src[${EXTRAS}]" \
    && rm -r /src \
    && useradd --create-home --uid 1000 voxloom \
    && install -d -o voxloom -g voxloom /data /home/voxloom/.cache

USER voxloom
ENV VOXLOOM_HOME=/data
EXPOSE 8000
ENTRYPOINT ["voxloom"]
CMD ["--help"]
