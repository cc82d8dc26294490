#version 330 core

noperspective in vec2 fromCentre;
flat in vec3 shapeExtent;
flat in vec3 shapeColor;

out vec4 pixel;

// A pixel is covered by as much as it lies inside the rounded rectangle's edge.
void main() {
    float radius = shapeExtent.z;
    vec2 pastCorner = abs(fromCentre) - shapeExtent.xy + radius;
    float outside = length(max(pastCorner, 0.0)) + min(max(pastCorner.x, pastCorner.y), 0.0) - radius;
    pixel = vec4(shapeColor, 1.0) * clamp(0.5 - outside, 0.0, 1.0);
}
