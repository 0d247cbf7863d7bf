<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-127" core="32" speed="1Gf" bw="10GBps"
           lat="2us"/>
</platform>
