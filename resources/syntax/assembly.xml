<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="Warpbench PTX and SASS" version="1" kateversion="5.62" section="Assembler" extensions="*.ptx;*.sass" license="MIT">
  <highlighting>
    <contexts>
      <context name="Line" attribute="Text" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr String="//.*" attribute="Comment"/>
        <RegExpr String="[0-9a-f]{4,}(?=\s)" column="0" attribute="Comment"/>
        <RegExpr String="[.$\w]+:" attribute="Label"/>
        <RegExpr String="@!?%?\w+" attribute="Label"/>
        <RegExpr String="\.\w+" attribute="Directive" context="Operands"/>
        <RegExpr String="[\w.:]+" attribute="Instruction" context="Operands"/>
      </context>
      <context name="Operands" attribute="Text" lineEndContext="#pop">
        <DetectChar char=";" attribute="Text" context="#pop"/>
        <RegExpr String="\d\w*(?:\.\d+)?" attribute="Number"/>
        <RegExpr String="[$.]L\w+" attribute="Label"/>
        <RegExpr String="[%\w.]+" attribute="Text"/>
      </context>
    </contexts>
    <itemDatas>
      <itemData name="Text" defStyleNum="dsNormal"/>
      <itemData name="Comment" defStyleNum="dsComment"/>
      <itemData name="Label" defStyleNum="dsFunction"/>
      <itemData name="Directive" defStyleNum="dsComment"/>
      <itemData name="Instruction" defStyleNum="dsKeyword"/>
      <itemData name="Number" defStyleNum="dsDecVal"/>
    </itemDatas>
  </highlighting>
</language>
