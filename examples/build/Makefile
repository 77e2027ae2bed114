SHADERGEN ?= shadergen
SHADERS := build/gles300/glow.frag

all: $(SHADERS)

build/gles300/%.frag: shaders/%.glsl
	$(SHADERGEN) build $< -t gles300 -o build --depfile $@.d

-include $(SHADERS:=.d)
