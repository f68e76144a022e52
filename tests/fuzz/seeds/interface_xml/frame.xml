<Ui xmlns="http://www.multiverse.net/ui"><Script file="a.py"/><Include file="b/c.xml"/>
<Frame name="F" virtual="true" inherits="G"><Texture file="Interface\Set\Image"/><FontString font="a.ttf"/></Frame></Ui>
