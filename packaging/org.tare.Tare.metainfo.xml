<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.tare.Tare</id>
  <name>Tare</name>
  <summary>Inspect and optimize ONNX models</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later AND Apache-2.0</project_license>
  <description>
    <p>
      Tare opens an ONNX model, shows its graph, explains every byte of its size, and makes it
      smaller without breaking it. Weights stay on disk, so a model may be larger than memory.
    </p>
    <ul>
      <li>Find duplicate, transposed and unused weights</li>
      <li>Preview what each optimization saves, to the byte</li>
      <li>Halve or quantize weights, and see each one's error</li>
      <li>Check the result in ONNX Runtime before it is saved</li>
    </ul>
  </description>
  <launchable type="desktop-id">tare.desktop</launchable>
  <provides>
    <binary>tare</binary>
    <binary>tare-gui</binary>
    <mediatype>application/x-onnx</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
