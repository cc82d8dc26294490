#version 330 core

uniform vec2 viewSize;

in vec4 place;  // xy: pixels from the top left; zw: pixels from the shape's centre, along and across it
in vec3 extent; // half length, half thickness, corner radius
in vec4 color;

noperspective out vec2 fromCentre;
flat out vec3 shapeExtent;
flat out vec3 shapeColor;

void main() {
    fromCentre = place.zw;
    shapeExtent = extent;
    shapeColor = color.rgb;
    gl_Position = vec4((place.xy / viewSize * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
