<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="Warpbench CUDA" version="1" kateversion="5.62" section="Sources" extensions="*.cu;*.cuh" license="MIT">
  <highlighting>
    <list name="flow">
      <item>break</item><item>case</item><item>catch</item><item>continue</item><item>default</item><item>do</item>
      <item>else</item><item>for</item><item>goto</item><item>if</item><item>return</item><item>switch</item>
      <item>throw</item><item>try</item><item>while</item>
    </list>
    <list name="keywords">
      <item>alignas</item><item>alignof</item><item>asm</item><item>auto</item><item>class</item><item>concept</item>
      <item>const</item><item>const_cast</item><item>constexpr</item><item>decltype</item><item>delete</item>
      <item>enum</item><item>explicit</item><item>extern</item><item>false</item><item>friend</item><item>inline</item>
      <item>mutable</item><item>namespace</item><item>new</item><item>noexcept</item><item>nullptr</item>
      <item>operator</item><item>private</item><item>protected</item><item>public</item><item>register</item>
      <item>reinterpret_cast</item><item>requires</item><item>sizeof</item><item>static</item>
      <item>static_assert</item><item>static_cast</item><item>struct</item><item>template</item><item>this</item>
      <item>true</item><item>typedef</item><item>typename</item><item>union</item><item>using</item>
      <item>virtual</item><item>volatile</item>
    </list>
    <list name="qualifiers">
      <item>__global__</item><item>__device__</item><item>__host__</item><item>__shared__</item>
      <item>__constant__</item><item>__managed__</item><item>__restrict__</item><item>__forceinline__</item>
      <item>__noinline__</item><item>__launch_bounds__</item><item>__align__</item><item>__grid_constant__</item>
      <item>__cluster_dims__</item>
    </list>
    <list name="indices">
      <item>threadIdx</item><item>blockIdx</item><item>blockDim</item><item>gridDim</item><item>warpSize</item>
    </list>
    <contexts>
      <context name="Code" attribute="Text" lineEndContext="#stay">
        <DetectSpaces/>
        <Detect2Chars char="/" char1="/" attribute="Comment" context="LineComment"/>
        <Detect2Chars char="/" char1="*" attribute="Comment" context="BlockComment" beginRegion="Comment"/>
        <DetectChar char="{" attribute="Text" beginRegion="Block"/>
        <DetectChar char="}" attribute="Text" endRegion="Block"/>
        <RegExpr String="#\s*\w*" firstNonSpace="true" attribute="Directive" context="AfterDirective"/>
        <RegExpr String="R&quot;([^ ()]{0,16})\(" attribute="String" context="RawString"/>
        <DetectChar char="&quot;" attribute="String" context="String"/>
        <StringDetect String="&lt;&lt;&lt;" attribute="Qualifier"/>
        <RegExpr String="&gt;&gt;&gt;(?=\s*\()" attribute="Qualifier"/>
        <keyword String="flow" attribute="Flow"/>
        <keyword String="keywords" attribute="Keyword"/>
        <keyword String="qualifiers" attribute="Qualifier"/>
        <keyword String="indices" attribute="Index"/>
        <RegExpr String="\.?\d(?:[eEpP][+-]|[\w.'])*" attribute="Number"/>
        <RegExpr String="'(?:\\.|[^'\\])+'" attribute="String"/>
        <RegExpr String="(?:void|bool|(?:un)?signed|dim3|(?:u?(?:char|short|int|long|longlong)|float|double|(?:__)?half|_*nv_bfloat16)[1-4]?|\w+_t)\b" attribute="Type"/>
        <RegExpr String="[A-Za-z_]\w*(?=\s*(?:\(|&lt;&lt;&lt;))" attribute="Call"/>
        <DetectIdentifier/>
      </context>
      <context name="AfterDirective" attribute="Text" lineEndContext="#pop" fallthroughContext="#pop">
        <RegExpr String="\s*&lt;[^&gt;]*&gt;" attribute="String" context="#pop"/>
      </context>
      <context name="LineComment" attribute="Comment" lineEndContext="#pop">
        <LineContinue attribute="Comment"/>
      </context>
      <context name="BlockComment" attribute="Comment" lineEndContext="#stay">
        <Detect2Chars char="*" char1="/" attribute="Comment" context="#pop" endRegion="Comment"/>
      </context>
      <context name="String" attribute="String" lineEndContext="#pop">
        <LineContinue attribute="String"/>
        <RegExpr String="\\.|%[-+ #0-9.*]*[hlz]*[a-zA-Z%]" attribute="Escape"/>
        <DetectChar char="&quot;" attribute="String" context="#pop"/>
      </context>
      <context name="RawString" attribute="String" lineEndContext="#stay" dynamic="true">
        <StringDetect String=")%1&quot;" dynamic="true" attribute="String" context="#pop"/>
      </context>
    </contexts>
    <itemDatas>
      <itemData name="Text" defStyleNum="dsNormal"/>
      <itemData name="Flow" defStyleNum="dsControlFlow"/>
      <itemData name="Keyword" defStyleNum="dsKeyword"/>
      <itemData name="Qualifier" defStyleNum="dsControlFlow"/>
      <itemData name="Index" defStyleNum="dsVariable"/>
      <itemData name="Type" defStyleNum="dsDataType"/>
      <itemData name="Call" defStyleNum="dsFunction"/>
      <itemData name="Number" defStyleNum="dsDecVal"/>
      <itemData name="String" defStyleNum="dsString"/>
      <itemData name="Escape" defStyleNum="dsSpecialChar"/>
      <itemData name="Comment" defStyleNum="dsComment"/>
      <itemData name="Directive" defStyleNum="dsPreprocessor"/>
    </itemDatas>
  </highlighting>
</language>
