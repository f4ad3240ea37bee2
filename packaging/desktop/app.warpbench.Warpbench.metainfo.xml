<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.warpbench.Warpbench</id>
  <name>Warpbench</name>
  <summary>Paste a CUDA kernel, run it, see the arrays</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>GPL-3.0-only AND MIT</project_license>
  <description>
    <p>
      Warpbench compiles a CUDA kernel or a whole program for the GPU that it finds, guesses the launch, and shows each
      array as a picture, a plot or a table. Errors are explained on their line.
    </p>
    <p>
      A built-in simulator checks for overruns, races and uninitialized reads. It also runs the code where there is no
      GPU, tells which thread wrote an element, and counts what each line costs.
    </p>
  </description>
  <launchable type="desktop-id">warpbench.desktop</launchable>
  <provides>
    <binary>warpbench</binary>
    <mediatype>text/x-cuda</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
